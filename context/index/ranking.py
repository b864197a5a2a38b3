"""The later steps of ranking: read the best candidates, and score the pieces of the best of those.

A score is the logarithm of the odds that a passage or piece answers, up to a constant.
"""

import math
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter, itemgetter, mul
from typing import NamedTuple

from msgspec import Struct

from .candidates import Survey
from .corpus import Corpus
from .definitions import declares
from .passage_clues import PassageReader, Reading
from .passages import CODE, Passage
from .piece_clues import read_pieces
from .query import Query
from .relatedness import Evidence, evidence
from .store import Source

# How many passages to read for a sentence: this, divided by its terms, within these bounds. Few terms take
# little looking up, and say little about which passages are best.
READ = 160
FEWEST_READ = 30
MOST_READ = 56
# Keywords are in the text's own words, unless one is misspelled.
READ_FOR_EACH_KEYWORD = 4
# For each that is read for a sentence, the surroundings of so many are surveyed.
SURVEYED = 2
# How many of them to cut into pieces: this share, up to this number.
CUT = 0.37
MOST_CUT = 12
# So many uses of a name are looked through for its declaration.
USES = 500
# How far below the best a passage may score and still be read or cut, and a piece and still be shown.
WORTH_READING = 5.5
WORTH_CUTTING = 6.0
WORTH_SHOWING = 6.5
# Room goes to the pieces with the best odds for their length, to this power.
THRIFT = 0.8
_HEADER_BYTES = 25


class Model(NamedTuple):
    """The weight of each clue."""

    promise: tuple[float, ...]
    passage: tuple[float, ...]
    piece: tuple[float, ...]
    evidence: tuple[float, ...]

    def is_answered(self, clues: Evidence) -> bool:
        return sum(map(mul, self.evidence, clues)) >= 0


# A struct is made in a fifth of the time of a named tuple, and a search makes a hundred.
class Match(Struct, gc=False):
    score: float
    key: int
    start: int
    end: int
    content: int
    size: int
    passage: Passage
    source: Source

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


def _effort(query: Query, limit: int) -> int:
    """How many passages to read."""
    terms = sum(not term.bonus for term in query.terms) or 1
    # Nothing in the index tells one use of a symbol from another.
    if query.is_sentence or query.literals or any(term.guess for term in query.terms):
        wanted = min(max(READ // terms, FEWEST_READ), MOST_READ)
    else:
        wanted = min(READ_FOR_EACH_KEYWORD * len(query.terms), FEWEST_READ)
    return max(wanted, 4 * limit)


def _declarations(corpus: Corpus, reader: PassageReader, count: int) -> Iterator[int]:
    """The index cannot tell the passage that sets a name from its uses, of which `count` are read."""
    terms = reader.query.terms
    named = [
        term.passages for term in terms if len(term.passages) > count and (term.is_code or term.fragments)
    ]
    code = corpus.code(min(named, key=len), USES) if named and reader.names else ()
    return islice((key for key, text in code if any(declares(text, name) for name in reader.names)), 3)


def promises(survey: Survey, query: Query, limit: int) -> dict[int, tuple[float, ...]]:
    count = _effort(query, limit) * (SURVEYED if query.is_sentence else 1)
    return {key: survey.promise(key) for key in survey.best(count)}


def read_passages(corpus: Corpus, reader: PassageReader, model: Model, limit: int) -> list[Reading]:
    survey = Survey(corpus, reader.query.terms)
    promised = promises(survey, reader.query, limit)
    scores = {key: sum(map(mul, model.promise, promise)) for key, promise in promised.items()}
    keys = sorted(scores, key=scores.__getitem__, reverse=True)[: _effort(reader.query, limit)]
    keys[4 * limit :] = [key for key in keys[4 * limit :] if scores[key] >= scores[keys[0]] - WORTH_READING]
    keys += [key for key in _declarations(corpus, reader, len(keys)) if key not in keys]
    passages, sources = corpus.passages(keys), list(map(corpus.source_of, keys))
    headings = {passage.title for passage in passages} | {source.label for source in sources}
    # Names in prose matter less, and wait for the passages that are cut.
    reader.matcher.learn_names([*headings, *(each.text for each in passages if each.content == CODE)])
    return list(
        map(reader.read, keys, passages, sources, (promised.get(key) or survey.promise(key) for key in keys))
    )


def worth_cutting(
    reader: PassageReader, readings: list[Reading], model: Model, limit: int
) -> list[tuple[float, Reading]]:
    scored = [(sum(map(mul, model.passage, reading.clues)), reading) for reading in readings]
    scored.sort(key=itemgetter(0), reverse=True)
    count = max(min(round(CUT * _effort(reader.query, limit)), MOST_CUT), limit + 1)
    best = scored[: limit + 1] + [
        each for each in scored[limit + 1 : count] if each[0] >= scored[0][0] - WORTH_CUTTING
    ]
    reader.matcher.learn_names(each.passage.text for _, each in best if each.passage.content != CODE)
    return best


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
    least = matches[0].score - WORTH_SHOWING
    rest = [each for each in matches if each.score >= least and id(each) not in taken]
    return leaders + sorted(rest, key=lambda each: THRIFT * math.log(each.size + _HEADER_BYTES) - each.score)


def rank(
    corpus: Corpus, query: Query, model: Model, content: int, limit: int
) -> tuple[list[Match], Evidence] | None:
    """The pieces that may answer the query, in the order in which they get room, and whether any does."""
    reader = PassageReader(query)
    readings = read_passages(corpus, reader, model, limit)
    matches = [
        Match(
            sum(map(mul, model.piece, clues)),
            reading.key,
            start,
            end,
            kind,
            size,
            reading.passage,
            reading.source,
        )
        for score, reading in worth_cutting(reader, readings, model, limit)
        for (start, end, kind), size, clues in read_pieces(reader, reading, score)
        if kind & content
    ]
    if not matches:
        return None
    matches.sort(key=attrgetter("score"), reverse=True)
    found = [reading.in_text | reading.in_heading for reading in readings]
    return _worth_showing(matches, limit), evidence(query.terms, found, matches[0].score, corpus.size)
