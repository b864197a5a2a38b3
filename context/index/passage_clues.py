"""Measure what speaks for a passage holding the answer."""

import math
from bisect import bisect
from functools import lru_cache
from typing import NamedTuple

from ..patterns import lazy
from .definitions import declares, explains
from .matching import Matcher, Weights, mask_of
from .passages import CODE, TITLE_SEPARATOR, Passage
from .query import Query
from .store import Source, topic
from .terms import EXACT, INFLECTED, SYNONYM
from .words import encoded_words

# Terms weigh less in a long query, but not in full proportion: five that match say more than one.
DAMPING = 0.5
# In passages to either side.
NEAR = 4
WIDE = 50
_SHARE_OF_A_NAME = 0.8
_LOGS = [math.log1p(count) for count in range(2 * WIDE + 2)]
_API_ENTRY = lazy(r"\s*+(?:\.\. [\w:]+:: |#+ .*\w\(|--?\w|=item |\*\S+\*\s)")
_TESTS = lazy(r"(?<![a-z])(?:tests?|spec)(?![a-z])")


class PassageClues(NamedTuple):
    """The first nine are weights of terms."""

    anywhere: float
    in_heading: float
    in_label: float
    # Run together with other letters: `ext` in `splitext`.
    inside_name: float
    repeated: float
    # How often the terms that it has, and those that it lacks, are in the passages around it.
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


class Reading(NamedTuple):
    key: int
    passage: Passage
    source: Source
    # The terms in its text, and in its label and title.
    in_text: int
    in_heading: int
    # The names and symbols in the query that it defines.
    declared: list[str]
    clues: PassageClues


@lru_cache(256)
def _read_label(label: str) -> tuple[str, float, bool]:
    """Its topic, the log of that one's length, and whether it names a file of tests."""
    return (about := topic(label)), math.log(len(about) + 1), bool(_TESTS.search(label))


class PassageReader:
    def __init__(self, query: Query) -> None:
        self.query = query
        self.matcher = Matcher(query.terms)
        total = sum(term.weight for term in query.terms if not term.bonus) or 1.0
        weights = [term.weight / total**DAMPING for term in query.terms]
        self.weights = Weights(weights)
        self.shares = Weights([0 if term.bonus else term.weight / total for term in query.terms])
        self._in_heading = lru_cache(None)(self.matcher.find)
        # Words typed apart may be a constant's.
        self.names = list(filter(None, [*query.identifiers, "_".join(query.identifiers).upper()]))
        self._as_code = sum(mask_of(number, EXACT) for number, term in enumerate(query.terms) if term.is_name)
        self._symbols = query.literals
        self._spreads = [
            (term.passages, weights[number], mask_of(number, INFLECTED) ^ mask_of(number, SYNONYM))
            for number, term in enumerate(query.terms)
            if term.passages
        ]
        self._roots = [
            (root, mask_of(number, strength))
            for number, term in enumerate(query.terms)
            for root, strength in term.roots.items()
        ]

    def read(self, key: int, passage: Passage, source: Source) -> Reading:
        weights, text = self.weights, passage.text
        above, name = passage.title.rpartition(TITLE_SEPARATOR)[0], passage.name
        about, label_length, is_test = _read_label(source.label)
        in_label, in_name = self._in_heading(about), self._in_heading(name)
        in_heading = in_label | in_name | self._in_heading(above)
        in_text, repeated, _, _ = self.matcher.find_each(text)
        is_definition = passage.opens and (passage.content == CODE or bool(_API_ENTRY.match(text)))
        spelled = name.rpartition(".")[2].replace("_", "").replace("-", "").replace(" ", "").lower()
        is_name = spelled in self.query.names
        inside = 0
        if is_definition:
            for root, mask in self._roots:
                if root in spelled:
                    inside |= mask
        is_defined, names = (declares, self.names) if passage.content == CODE else (explains, self._symbols)
        declared = [name for name in names if is_defined(text, name)] if names else []
        clues = PassageClues(
            weights[in_text | in_heading],
            weights[in_heading],
            weights[in_label],
            weights[inside & ~in_name],
            weights[repeated],
            *self._surroundings(key, in_text | in_heading),
            is_name * self.shares[in_name],
            self._share_asked(name) if in_name else 0,
            self.share_declared(in_text) if declared else 0,
            is_definition,
            is_definition and math.log(len(spelled) + 1),
            label_length,
            passage.opens,
            math.log(len(text) / 400 + 0.3),
            above.count(TITLE_SEPARATOR) + bool(above),
            "xample" in passage.title,
            passage.content == CODE and is_test,
            math.log(source.last - source.first + 1),
        )
        return Reading(key, passage, source, in_text, in_heading, declared, clues)

    def share_declared(self, found: int) -> float:
        """A name that was typed as code is what the query asks for, however common it is."""
        return max(self.shares[found], _SHARE_OF_A_NAME * bool(found & self._as_code))

    def _share_asked(self, name: str) -> float:
        words = encoded_words(name)
        return sum(map(self.matcher.masks.__contains__, words)) / (len(words) or 1)

    def _surroundings(self, key: int, found: int) -> tuple[float, float, float, float]:
        held_near = lacking_near = held_wide = lacking_wide = 0.0
        for keys, weight, mask in self._spreads:
            first, end = bisect(keys, key - WIDE), bisect(keys, key + WIDE)
            near = bisect(keys, key + NEAR, first, end) - bisect(keys, key - NEAR - 1, first, end)
            if found & mask:
                held_near += weight * _LOGS[near]
                held_wide += weight * _LOGS[end - first]
            else:
                lacking_near += weight * _LOGS[near]
                lacking_wide += weight * _LOGS[end - first]
        return held_near, lacking_near, held_wide, lacking_wide
