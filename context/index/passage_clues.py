"""Measure what speaks for a passage holding the answer."""

import math
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from ..patterns import lazy
from .definitions import declares, explains
from .matching import Matcher, Weights, mask_of
from .passages import CODE, TITLE_SEPARATOR, Passage
from .query import Query
from .store import Source, topic
from .terms import EXACT, damped_weights, total_weight

_SHARE_OF_A_NAME = 0.8
_API_ENTRY = lazy(r"\s*+(?:\.\. [\w:]+:: |#+ .*\w\(|--?\w|=item |\*\S+\*\s)")
_TESTS = lazy(r"(?<![a-z])(?:tests?|spec)(?![a-z])")


class PassageClues(NamedTuple):
    """The first twelve are weights of terms."""

    anywhere: float
    in_heading: float
    in_defined_name: float
    in_label: float
    # Run together with other letters: `ext` in `splitext`.
    inside_name: float
    repeated: float
    density: float
    # Its Promise.
    held: float
    held_near: float
    lacking_near: float
    held_wide: float
    lacking_wide: float
    # The share of the query that spells the whole name, and the share of the name that is asked for.
    named: float
    name_asked: float
    # The share of the query that it holds, if it defines a name or symbol in the query.
    declares: float
    is_definition: float
    name_length: float
    label_length: float
    opens: float
    length: float
    depth: float
    is_example: float
    is_test: float
    source_size: float


class Reading(Struct, gc=False):
    key: int
    passage: Passage
    source: Source
    # The terms in its text, and in its label and title.
    in_text: int
    in_heading: int
    # The names and symbols in the query that it defines.
    declared: list[str]
    named: float
    is_definition: bool
    # Its PassageClues, as a plain tuple because a search makes dozens.
    clues: tuple[float, ...]


class PassageReader:
    def __init__(self, query: Query) -> None:
        self.query = query
        total = total_weight(query.terms)
        self.weights = Weights(damped_weights(query.terms))
        self.matcher = Matcher(query.terms, self.weights)
        self.shares = Weights([0 if term.bonus else term.weight / total for term in query.terms])
        self._in_headings = cache(self.matcher.find)
        self._labels: dict[int, tuple[int, float, bool, float]] = {}
        # Words typed apart may be a constant's.
        self.names = list(filter(None, [*query.identifiers, "_".join(query.identifiers).upper()]))
        self._as_code = sum(mask_of(number, EXACT) for number, term in enumerate(query.terms) if term.is_name)
        self._symbols = query.literals
        self._roots: dict[str, int] = {}
        for number, term in enumerate(query.terms):
            for root, strength in term.roots.items():
                self._roots[root] = self._roots.get(root, 0) | mask_of(number, strength)

    def _read_label(self, source: Source) -> tuple[int, float, bool, float]:
        """The terms in it, its length, whether it names tests, and the size of the source."""
        about, size = topic(source.label), math.log(source.last - source.first + 1)
        return self.matcher.find(about), math.log(len(about) + 1), bool(_TESTS.search(source.label)), size

    def _inside(self, spelled: str) -> int:
        found = 0
        for root in filter(spelled.__contains__, self._roots):
            found |= self._roots[root]
        return found

    def read(self, key: int, passage: Passage, source: Source, promise: tuple[float, ...]) -> Reading:
        _, content, opens, title, text = passage
        weights, matcher = self.weights, self.matcher
        above, name = title.rpartition(TITLE_SEPARATOR)[0], passage.name
        if id(source) not in self._labels:
            self._labels[id(source)] = self._read_label(source)
        in_label, label_length, is_test, size = self._labels[id(source)]
        in_name, _, _, name_words = matcher.find_each(name)
        in_heading = in_label | in_name | self._in_headings(above)
        in_text, repeated, total, words = matcher.find_each(text)
        is_definition = bool(opens and (content == CODE or _API_ENTRY.match(text)))
        spelled = name.rpartition(".")[2].replace("_", "").replace("-", "").replace(" ", "").lower()
        named = self.shares[in_name] if spelled in self.query.names else 0
        is_defined, names = (declares, self.names) if content == CODE else (explains, self._symbols)
        declared = [name for name in names if is_defined(text, name)] if names else []
        clues = (
            weights[in_text | in_heading],
            weights[in_heading],
            is_definition and weights[in_heading],
            weights[in_label],
            is_definition and weights[self._inside(spelled) & ~in_name],
            weights[repeated],
            total / math.sqrt(len(words) + 20),
            *promise,
            named,
            in_name and sum(map(matcher.masks.__contains__, name_words)) / (len(name_words) or 1),
            self.share_declared(in_text) if declared else 0,
            is_definition,
            is_definition and math.log(len(spelled) + 1),
            label_length,
            opens,
            math.log(len(words) / 60 + 0.3),
            above.count(TITLE_SEPARATOR) + bool(above),
            "xample" in title,
            content == CODE and is_test,
            size,
        )
        return Reading(key, passage, source, in_text, in_heading, declared, named, is_definition, clues)

    def share_declared(self, found: int) -> float:
        """A name that was typed as code is what the query asks for, however common it is."""
        return max(self.shares[found], _SHARE_OF_A_NAME * bool(found & self._as_code))
