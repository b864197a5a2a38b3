"""Read a passage, and measure what speaks for each of its pieces being the answer."""

import math
import re
from functools import reduce
from operator import or_
from typing import NamedTuple

from .matching import Matcher, Weights, declares
from .passages import CODE, Passage
from .pieces import Piece, pieces
from .query import Query
from .store import Source, topic
from .words import findable

# Terms weigh less in a long query, but not in full proportion: five that match say more than one.
_DAMPING = 0.7
_USUAL_CHARS = 150
_STOPS = (".", "。", "!", "?", "！", "？")
_API_ENTRY = re.compile(r"\s*+(?:\.\. [\w:]+:: |#+ .*\w\()")
# A table's row, a table of contents, an index entry, a link's definition or a comment.
_APPARATUS = re.compile(
    r"\s*+(?:\||\+-|\d+\.\d.*\n\s*\d+\.\d|\.\. (?:index|seealso|\w+author|_)|\[[^\]]*\]: |<!--)"
)


class PassageClues(NamedTuple):
    """The first three are weights of terms: in the section's own name, else above it, else in the text."""

    in_name: float
    in_title: float
    in_text: float
    # The share of the query that spells the whole name, and the share of the name that is asked for.
    named: float
    name_asked: float
    is_definition: float
    # How many other candidates lie nearby, on a log scale.
    company: float


class PieceClues(NamedTuple):
    """The first five are weights of terms."""

    own: float
    own_and_in_title: float
    opening: float
    before: float
    after: float
    has_no_term: float
    # It starts the section that the query names, or gives a value to a name in the query.
    leads_named: float
    declares: float
    is_sentence: float
    announces: float
    is_example: float
    is_apparatus: float
    excess_length: float


class Reading(NamedTuple):
    # The terms in the passage and its title.
    found: int
    clues: PassageClues
    # Each with its PieceClues, as a plain tuple because a search makes hundreds.
    pieces: list[tuple[Piece, tuple[float, ...]]]


class ClueReader:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._matcher = Matcher(query.terms)
        total = sum(term.weight for term in query.terms if not term.bonus) or 1.0
        self._weights = Weights([term.weight / total**_DAMPING for term in query.terms])
        self._shares = Weights([0 if term.bonus else term.weight / total for term in query.terms])

    def read(self, passage: Passage, source: Source, neighbours: int) -> Reading:
        find, weights = self._matcher.find, self._weights
        spans = pieces(passage)
        finds = [find(passage.text[start:end]) for start, end, _ in spans]
        in_text = reduce(or_, [found for found, _ in finds], 0)
        in_title = find(f"{topic(source.label)} {passage.title}")[0]
        in_name = find(passage.name)[0] if in_title else 0
        clues = PassageClues(
            weights[in_name],
            weights[in_title & ~in_name],
            weights[in_text & ~in_title],
            *(self._naming(passage.name, in_name) if in_name else (0, 0)),
            passage.opens and (passage.content == CODE or bool(_API_ENTRY.match(passage.text))),
            math.log1p(neighbours),
        )
        terms = self._term_clues(finds, in_title, in_name)
        roles = self._roles(passage, spans, finds, clues.named)
        rows = [
            (span, own + role + _form(passage, source, span))
            for span, own, role in zip(spans, terms, roles, strict=True)
        ]
        return Reading(in_text | in_title, clues, rows)

    def _naming(self, name: str, in_name: int) -> tuple[float, float]:
        is_spelled = findable(name.rpartition(".")[2].lower()).replace(" ", "") in self._query.names
        words = findable(name).split() or [name]
        return is_spelled * self._shares[in_name], sum(map(self._matcher.masks.__contains__, words)) / len(
            words
        )

    def _term_clues(
        self, finds: list[tuple[int, int]], in_title: int, in_name: int
    ) -> list[tuple[float, ...]]:
        weights = self._weights
        news = [0, *[found & ~in_title for found, _ in finds], 0]
        return [
            (
                weights[new],
                weights[found & in_title & ~in_name],
                weights[opening],
                weights[before & ~new],
                weights[after & ~new],
                not found,
            )
            for (found, opening), before, new, after in zip(finds, news, news[1:], news[2:], strict=False)
        ]

    def _roles(
        self, passage: Passage, spans: list[Piece], finds: list[tuple[int, int]], named: float
    ) -> list[tuple[float, ...]]:
        """The more of a query is a name, the more it asks for the place that defines the name."""
        text = passage.text
        roles: list[tuple[float, ...]] = [(0, 0)] * len(spans)
        if passage.content == CODE and (
            names := [each for each in self._query.identifiers if declares(text, each)]
        ):
            for index, (start, end, _) in enumerate(spans):
                if any(declares(text[start:end], each) for each in names):
                    roles[index] = 0, self._shares[finds[index][0]] ** 2
        if named and passage.opens:
            at = text.find(passage.name) if passage.content == CODE else 0
            first = sum([end <= at for _, end, _ in spans])
            for index in range(first, min(first + 2, len(spans))):
                roles[index] = named**2, 0
        return roles


def _form(passage: Passage, source: Source, piece: Piece) -> tuple[float, ...]:
    start, end, content = piece
    ending = passage.text[start:end].rstrip()[-1:]
    # In a manual, what is no sentence is a heading or a list. Code and output are not written in sentences.
    is_exempt = passage.content == CODE or source.kind in ("output", "journal")
    return (
        is_exempt or ending in _STOPS,
        not is_exempt and ending == ":",
        content == CODE != passage.content,
        not is_exempt and bool(_APPARATUS.match(passage.text, start)),
        math.log((end - start) / _USUAL_CHARS) if end - start > _USUAL_CHARS else 0,
    )
