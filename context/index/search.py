"""Answer queries from a corpus."""

from .corpus import Corpus
from .excerpts import choose, write
from .query import read_query
from .ranking import rank

RELATED = 0.35


def answer(corpus: Corpus, text: str, *, limit: int, budget: int, content: int, timeline: bool) -> str:
    query = read_query(corpus, text)
    matches = rank(corpus, query, limit, content)
    if not matches or max(match.coverage for match in matches) < RELATED:
        return "No match."
    chosen = choose(matches, limit, budget)
    while len((reply := write(chosen, limit, timeline)).encode()) > budget:
        chosen.pop()
    return reply
