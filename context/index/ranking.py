"""The second step of ranking: read the best passages, and score each of their pieces.

The figures were tuned on half of the queries in tests/bench/data/search_queries.tsv.
"""

import re
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

from .candidates import candidates
from .corpus import Corpus
from .matching import Matcher, Strengths, declares
from .passages import CODE, TITLE_SEPARATOR, Passage
from .pieces import Piece, pieces
from .query import Query
from .store import Source, topic
from .words import findable

# How many passages to read: some in any case, and more for each term, as long as they come near the first.
CANDIDATES = 2
PER_TERM = 4
WORTH_READING = 0.6
# A piece must reach this share of the best score.
WORTH_SHOWING = 0.55

# How much a term counts for a piece that lacks it, by where it is found instead.
IN_NEIGHBOUR = 0.55
IN_PASSAGE = 0.4
IN_NAME = 0.9
IN_TITLE = 0.75
# Additions, for terms that stand together and for the one that opens a sentence.
TOGETHER = 0.2
OPENING = 0.15
# Additions for a section that the query names: to all of it, and to the lines that define the name.
NAMED = 0.35
DEFINED = 0.3
# Factors, for the start of a section, for an example among prose, and for a piece that only points elsewhere.
LEAD = 1.03
EXAMPLE = 0.85
POINTER = 0.8
# For a piece with no term of its own, unless the query names its section.
BARE = 0.88
# The power by which length beyond the usual counts against a piece.
LENGTH = 0.12
_USUAL_CHARS = 150

# A table of contents, an index entry, a link's definition or a comment.
_POINTER = re.compile(r"\s*+(?:\d+\.\d.*\n\s*\d+\.\d|\.\. (?:index|seealso|\w+author|_)|\[[^\]]*\]: |<!--)")


class Match(NamedTuple):
    score: float
    key: int
    start: int
    end: int
    content: int
    passage: Passage
    source: Source

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


class _Title(NamedTuple):
    name: str
    found: Strengths
    # How much each term found in it counts for the pieces below.
    credit: Strengths
    # The weight of the terms that spell the section's name, if the query holds all of that name.
    named: float


def _leaders(matches: list[Match], limit: int, floor: float) -> list[Match]:
    """The best piece of each of the best passages. One that repeats another is the last to be taken."""
    firsts: dict[int, Match] = {}
    distinct: dict[str, Match] = {}
    for match in takewhile(lambda match: match.score >= floor, matches):
        if match.key not in firsts:
            firsts[match.key] = match
            distinct.setdefault(match.text, match)
        if len(distinct) == limit:
            break
    repeats = [match for match in firsts.values() if distinct[match.text] is not match]
    return [*distinct.values(), *repeats][:limit]


class Ranker:
    def __init__(self, corpus: Corpus, query: Query, content: int) -> None:
        self._corpus = corpus
        self._query = query
        self._content = content
        self._matcher = Matcher(query.terms)
        self._needed = [0 if term.bonus else term.weight for term in query.terms]
        self._total = sum(self._needed) or 1.0
        self._best = 0.0
        # The terms in each passage that was read.
        self.found: list[Strengths] = []

    def rank(self, limit: int) -> list[Match]:
        """The pieces that may answer the query, best first."""
        count = max(CANDIDATES + PER_TERM * min(len(self._query.terms), 7), 4 * limit)
        best = candidates(self._corpus, self._query.terms, count)
        matches = []
        for place, (key, score) in enumerate(best):
            if place >= limit and score < WORTH_READING * best[0][1]:
                break
            matches += self._read(key)
        matches.sort(key=itemgetter(0), reverse=True)
        # The best piece of each of `limit` passages comes first, so that one long answer crowds out no hit.
        leaders = _leaders(matches, limit, WORTH_SHOWING * min(self._best, self._total))
        rest = takewhile(lambda match: match.score >= WORTH_SHOWING * self._best, matches)
        return [*leaders, *(match for match in rest if not any(match is leader for leader in leaders))]

    def _needed_weight(self, found: Strengths) -> float:
        return sum([self._needed[term] * strength for term, strength in found.items()])

    def _title(self, passage: Passage, source: Source) -> _Title:
        name = passage.title.rpartition(TITLE_SEPARATOR)[2].partition("(")[0]
        found = self._matcher.find(f"{topic(source.label)} {passage.title}")[0]
        if not found:
            return _Title(name, found, found, 0.0)
        in_name = self._matcher.find(name)[0]
        credit = {term: max(IN_TITLE * found[term], IN_NAME * in_name.get(term, 0)) for term in found}
        is_named = in_name and findable(name.rpartition(".")[2].lower()).replace(" ", "") in self._query.names
        return _Title(name, found, credit, self._needed_weight(in_name) if is_named else 0.0)

    def _surroundings(self, title: _Title, in_pieces: list[Strengths]) -> Strengths:
        """How much each term counts for every piece of a passage."""
        present: Strengths = {}
        for found in in_pieces:
            for term, strength in found.items():
                if strength > present.get(term, 0):
                    present[term] = strength
        self.found.append(title.found | present)
        around = dict(title.credit)
        for term, strength in present.items():
            around[term] = max(IN_PASSAGE * strength, around.get(term, 0))
        return around

    def _by_terms(self, title: _Title, in_pieces: list[Strengths]) -> list[float]:
        """Each piece's score from where the terms are: in it, beside it, or around it."""
        weights = self._matcher.weights
        around = self._surroundings(title, in_pieces)
        base = sum([weights[term] * strength for term, strength in around.items()]) + NAMED * title.named
        scores = []
        for before, own, after in zip([{}, *in_pieces], in_pieces, [*in_pieces[1:], {}], strict=False):
            score = base
            for term, strength in (before | after | own).items():
                gain = (strength if term in own else IN_NEIGHBOUR * strength) - around[term]
                if gain > 0:
                    score += weights[term] * gain
            scores.append(score)
        return scores

    def _favour_definitions(
        self,
        passage: Passage,
        title: _Title,
        spans: list[Piece],
        in_pieces: list[Strengths],
        scores: list[float],
    ) -> None:
        """The more of a query is a name, the more it asks for the place that defines the name."""
        text = passage.text
        lead = range(0)
        if passage.opens and title.name:
            at = text.find(title.name) if passage.content == CODE else 0
            first = sum([end <= at for _, end, _ in spans])
            lead = range(first, min(first + 2, len(spans)))
            for index, share in zip(lead, (1, 0.7), strict=False):
                scores[index] = scores[index] * LEAD + share * DEFINED * title.named**2 / self._total
        if passage.content == CODE and (
            names := [each for each in self._query.identifiers if declares(text, each)]
        ):
            for index, (start, end, _) in enumerate(spans):
                if not (title.named and index in lead) and any(
                    declares(text[start:end], each) for each in names
                ):
                    scores[index] += (
                        (NAMED + DEFINED) * self._needed_weight(in_pieces[index]) ** 2 / self._total
                    )

    def _read(self, key: int) -> list[Match]:
        passage, source = self._corpus.passage(key), self._corpus.source_of(key)
        spans = pieces(passage)
        found = [self._matcher.find(passage.text[start:end]) for start, end, _ in spans]
        in_pieces = [strengths for strengths, _ in found]
        title = self._title(passage, source)
        scores = self._by_terms(title, in_pieces)
        self._favour_definitions(passage, title, spans, in_pieces, scores)
        matches = []
        # What follows seldom adds enough to save a piece below this.
        floor = min(WORTH_SHOWING * self._best * 0.85, max(scores, default=0))
        for (start, end, content), (own, words), score in zip(spans, found, scores, strict=True):
            if score < floor or not content & self._content:
                continue
            if own:
                opening, together = self._matcher.placing(words)
                score += OPENING * opening + TOGETHER * together
            elif not title.named:
                score *= BARE
            if content == CODE and passage.content != CODE:
                score *= EXAMPLE
            elif _POINTER.match(passage.text, start):
                score *= POINTER
            if end - start > _USUAL_CHARS:
                score *= (_USUAL_CHARS / (end - start)) ** LENGTH
            if score > self._best:
                self._best = score
            matches.append(Match(score, key, start, end, content, passage, source))
        return matches
