"""The second step of ranking: read the best passages, and score each of their pieces.

A score is the logarithm of the odds that the piece answers, up to a constant.
"""

import math
from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter, mul

from msgspec import Struct

from .candidates import candidates
from .clues import ClueReader, PassageClues, PieceClues, Reading
from .corpus import Corpus
from .passages import Passage
from .query import Query
from .store import Source

# How many passages to read, out of twice as many candidates. Reading more finds hardly any more answers.
READ = 12
# As shares of the best candidate's score: the least worth reading, what starting a section adds, and what
# other candidates nearby add.
WORTH_READING = 0.5
OPENS = 0.08
COMPANY = 0.05
# Passages this close together are likely to share a chapter.
NEARBY = 40
# How far below the best a piece may score and still be shown.
WORTH_SHOWING = 6.5
# Room goes to the pieces with the best odds for their length, to this power.
THRIFT = 0.5
_HEADER_CHARS = 25

# Fitted by tests/bench/train_search.py.
PASSAGE_WEIGHTS = PassageClues(
    in_name=5.68, in_title=4.03, in_text=1.62, named=1.99, name_asked=0.75, is_definition=0.97, company=0.3
)
PIECE_WEIGHTS = PieceClues(
    own=4.26,
    own_and_in_title=1.28,
    opening=0.95,
    before=1.0,
    after=1.04,
    has_no_term=-1.07,
    leads_named=0.88,
    declares=0.95,
    is_sentence=2.11,
    announces=1.08,
    is_example=-1.9,
    is_apparatus=-1.03,
    excess_length=-0.52,
)


# A struct is made in a fifth of the time of a named tuple, and a search makes a hundred.
class Match(Struct, gc=False):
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


def _shortlist(corpus: Corpus, query: Query, count: int) -> dict[int, float]:
    """The keys of the passages to read, each with the log of how many other candidates lie near it."""
    best = candidates(corpus, query.terms, 2 * count)
    keys = sorted(key for key, _ in best)
    company = {key: math.log(bisect(keys, key + NEARBY) - bisect(keys, key - NEARBY)) for key in keys}
    promise = {
        key: score / best[0][1] + COMPANY * company[key]
        for key, score in best
        if score >= WORTH_READING * best[0][1]
    }
    for key in corpus.section_starts(promise) if len(promise) > count else ():
        promise[key] += OPENS
    return {key: company[key] for key in sorted(promise, key=promise.__getitem__, reverse=True)[:count]}


def readings(corpus: Corpus, query: Query, limit: int) -> Iterator[tuple[int, Passage, Source, Reading]]:
    shortlist = _shortlist(corpus, query, max(READ, 4 * limit))
    read = [(key, corpus.passage(key), corpus.source_of(key)) for key in shortlist]
    reader = ClueReader(
        query, (f"{source.label} {passage.title} {passage.text}" for _, passage, source in read)
    )
    for key, passage, source in read:
        yield key, passage, source, reader.read(passage, source, shortlist[key])


def _leaders(matches: list[Match], limit: int) -> list[Match]:
    """The best piece of each of the best passages. One that repeats another is the last to be taken."""
    firsts: dict[int, Match] = {}
    distinct: dict[str, Match] = {}
    for match in matches:
        if match.key not in firsts:
            firsts[match.key] = match
            distinct.setdefault(match.text, match)
        if len(distinct) == limit:
            break
    repeats = [match for match in firsts.values() if distinct[match.text] is not match]
    return [*distinct.values(), *repeats][:limit]


def _likeliest_sources(matches: list[Match], limit: int) -> list[int]:
    """Several fair pieces make a source likelier to answer than one that is a little better."""
    odds: dict[int, float] = {}
    for match in matches:
        source = id(match.source)
        odds[source] = odds.get(source, 0) + math.exp(match.score - matches[0].score)
    return sorted(odds, key=odds.__getitem__, reverse=True)[:limit]


def _worth_showing(matches: list[Match], limit: int) -> list[Match]:
    """From pieces that come best first, those to show, in the order in which they get room."""
    sources = set(_likeliest_sources(matches, limit))
    matches = [match for match in matches if id(match.source) in sources]
    # The best piece of each of `limit` passages comes first, so that one long answer crowds out no hit.
    leaders = _leaders(matches, limit)
    taken = set(map(id, leaders))
    rest = [
        each for each in matches if each.score >= matches[0].score - WORTH_SHOWING and id(each) not in taken
    ]
    return leaders + sorted(
        rest, key=lambda match: THRIFT * math.log(match.end - match.start + _HEADER_CHARS) - match.score
    )


def rank(corpus: Corpus, query: Query, content: int, limit: int) -> tuple[list[Match], list[int]]:
    """The pieces that may answer the query, best first, and the terms in each passage that was read."""
    matches, found = [], []
    for key, passage, source, reading in readings(corpus, query, limit):
        found.append(reading.found)
        base = sum(map(mul, PASSAGE_WEIGHTS, reading.clues))
        matches += [
            Match(sum(map(mul, PIECE_WEIGHTS, clues), base), key, *piece, passage, source)
            for piece, clues in reading.pieces
            if piece[2] & content
        ]
    matches.sort(key=attrgetter("score"), reverse=True)
    return _worth_showing(matches, limit), found
