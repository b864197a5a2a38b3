"""Read a passage, and measure what speaks for each of its pieces being the answer."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from .matching import Matcher, Weights, declares
from .passages import CODE, COMMAND, Passage
from .pieces import Piece, pieces
from .query import Query
from .store import Source, topic
from .words import encoded_words

# Terms weigh less in a long query, but not in full proportion: five that match say more than one.
_DAMPING = 0.7
_USUAL_CHARS = 150
# What ends a sentence, or the row of a table.
_STOPS = ("|", ".", "。", "!", "?", "！", "？")
_API_ENTRY = re.compile(r"\s*+(?:\.\. [\w:]+:: |#+ .*\w\()")
# A table of contents, an index entry, a link's definition or a comment.
_APPARATUS = re.compile(r"\s*+(?:\d+\.\d.*\n\s*\d+\.\d|\.\. (?:index|seealso|\w+author|_)|\[[^\]]*\]: |<!--)")

# For each piece: the terms in it and among its first words, and its `leads_named` and `declares`.
Finds = list[tuple[int, int]]
Roles = list[tuple[float, float]]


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
    """`texts` are all that it will read: passages, titles and labels."""

    def __init__(self, query: Query, texts: Iterable[str]) -> None:
        self._query = query
        self._matcher = Matcher(query.terms, texts)
        total = sum(term.weight for term in query.terms if not term.bonus) or 1.0
        self._weights = Weights([term.weight / total**_DAMPING for term in query.terms])
        self._shares = Weights([0 if term.bonus else term.weight / total for term in query.terms])

    def read(self, passage: Passage, source: Source, company: float) -> Reading:
        find, weights, text = self._matcher.find, self._weights, passage.text
        spans = pieces(passage)
        finds = [find(text[start:end]) for start, end, _ in spans]
        in_text = 0
        for found, _ in finds:
            in_text |= found
        in_title = find(f"{topic(source.label)} {passage.title}")[0]
        in_name, named, name_asked = self._naming(passage.name) if in_title else (0, 0, 0)
        clues = PassageClues(
            weights[in_name],
            weights[in_title & ~in_name],
            weights[in_text & ~in_title],
            named,
            name_asked,
            passage.opens and (passage.content == CODE or bool(_API_ENTRY.match(text))),
            company,
        )
        # In a manual, what is no sentence is a heading or a list. Code and output have no sentences.
        is_manual = passage.content != CODE and source.kind not in ("output", "journal")
        roles = self._roles(passage, spans, finds, named)
        rows = self._pieces(passage, spans, finds, roles, in_title, in_name, is_manual)
        return Reading(in_text | in_title, clues, rows)

    def _naming(self, name: str) -> tuple[int, float, float]:
        if not (found := self._matcher.find(name)[0]):
            return 0, 0, 0
        is_spelled = b"".join(encoded_words(name.rpartition(".")[2])).decode() in self._query.names
        words = encoded_words(name)
        asked = sum(map(self._matcher.masks.__contains__, words)) / (len(words) or 1)
        return found, is_spelled * self._shares[found], asked

    def _roles(self, passage: Passage, spans: list[Piece], finds: Finds, named: float) -> Roles:
        """The more of a query is a name, the more it asks for the place that defines the name."""
        text = passage.text
        roles: Roles = [(0, 0)] * len(spans)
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

    def _pieces(
        self,
        passage: Passage,
        spans: list[Piece],
        finds: Finds,
        roles: Roles,
        in_title: int,
        in_name: int,
        is_manual: bool,
    ) -> list[tuple[Piece, tuple[float, ...]]]:
        weights, text = self._weights, passage.text
        news = [0, *[found & ~in_title for found, _ in finds], 0]
        rows: list[tuple[Piece, tuple[float, ...]]] = []
        for span, (found, opening), (leads, declared), before, new, after in zip(
            spans, finds, roles, news, news[1:], news[2:], strict=False
        ):
            if not (found or before or after or in_title):
                continue
            start, end, content = span
            is_whole = not is_manual or COMMAND.search(text, start, end)
            ending = "." if is_whole else text[start:end].rstrip()[-1:]
            clues = (
                weights[new],
                weights[found & in_title & ~in_name],
                weights[opening],
                weights[before & ~new],
                weights[after & ~new],
                not found,
                leads,
                declared,
                ending in _STOPS,
                ending == ":",
                content == CODE != passage.content,
                is_manual and _APPARATUS.match(text, start) is not None,
                math.log((end - start) / _USUAL_CHARS) if end - start > _USUAL_CHARS else 0,
            )
            rows.append((span, clues))
        return rows
