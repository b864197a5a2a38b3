"""The first step of ranking: order passages by the terms that they hold, without reading any."""

from .corpus import Corpus, by_preference
from .terms import STAND_IN, Term
from .words import TITLE_MARK

# A term in more than this share of the passages is left to the second step, once rarer ones have been seen.
COMMON = 0.18
TELLING = 3
TITLE_ONLY = 0.7
TITLE_TOO = 0.3


def _marked(phrase: str) -> str:
    return TITLE_MARK + phrase.replace(" ", f" {TITLE_MARK}")


def _holders(corpus: Corpus, term: Term) -> list[tuple[set[int], float]]:
    """The passages that hold a term, by how much of its weight they earn."""
    body = corpus.holding(term.phrases) if term.passages is None else term.passages
    title = corpus.holding(map(_marked, term.phrases))
    weak = corpus.holding(term.stand_ins) - body - title
    return [(body, 1.0), (title - body, TITLE_ONLY), (title & body, TITLE_TOO), (weak, STAND_IN)]


def candidates(corpus: Corpus, terms: list[Term], count: int) -> list[tuple[int, float]]:
    """The keys of the best passages, with their scores."""
    scores: dict[int, float] = {}
    telling = 0
    left = sum(term.weight for term in terms if term.count)
    for term in sorted(terms, key=lambda term: term.count):
        if telling >= TELLING and term.count > max(COMMON * corpus.size, 200) and corpus.allowed is None:
            break
        telling += term.count > 0 and not term.bonus
        # Once enough passages are beyond the reach of any newcomer, only those seen so far need scoring.
        is_settled = len(scores) > count and sorted(scores.values())[-count] >= left * (1 + TITLE_TOO)
        left -= term.weight if term.count else 0
        for keys, strength in _holders(corpus, term):
            weight = term.weight * strength
            seen = scores.keys() & keys
            if not is_settled:
                scores |= dict.fromkeys(
                    (keys if corpus.allowed is None else keys & corpus.allowed) - seen, weight
                )
            for key in seen:
                scores[key] += weight
    if len(scores) > count:
        floor = sorted(scores.values())[-count]
        scores = {key: score for key, score in scores.items() if score >= floor}
    return [
        (key, scores[key])
        for key in sorted(by_preference(scores), key=scores.__getitem__, reverse=True)[:count]
    ]
