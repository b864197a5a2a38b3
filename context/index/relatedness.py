"""Tell a query that the corpus answers from one that only shares a word or two with it."""

import math
from typing import NamedTuple

from .matching import strength_in
from .terms import INFLECTED, NEAR, Term

# This power lets the rare words decide.
_RARITY = 2.4
# Where the sources are known to be related, a passage with this share of the query's weight is enough.
_ENOUGH_IF_LENIENT = 0.12
# These shares are enough anywhere, from one term or from more. The score says little where every passage has
# the words, as in a log, or where there is one page.
_ENOUGH = 0.7
_ENOUGH_FROM_SEVERAL = 0.58
# From this many passages on, a word's absence is as telling as it gets.
_LARGE = 10_000


class Evidence(NamedTuple):
    """What speaks for a query being answered at all. Shares are of the weight of its terms."""

    constant: float
    best_score: float
    # The largest share that one passage holds, and how many terms that passage has in their own words.
    covered: float
    firm_terms: float
    has_several: float
    # The shares that the corpus says only in other words, not at all, or in another spelling.
    reworded: float
    absent: float
    guessed: float
    # The larger the corpus, the more it says that a word is missing.
    reworded_by_size: float
    # It has an acronym, or a name of several parts, that was typed as one.
    has_acronym: float
    has_name: float
    terms: float
    corpus_size: float

    @property
    def is_close_match(self) -> bool:
        return bool(self.has_name) or self.covered >= (_ENOUGH_FROM_SEVERAL if self.has_several else _ENOUGH)

    @property
    def is_partial_match(self) -> bool:
        return self.firm_terms > 0 and self.covered >= _ENOUGH_IF_LENIENT


def evidence(terms: list[Term], passages: list[int], best_score: float, corpus_size: int) -> Evidence:
    """`passages` are given by the terms found in each."""
    needed = {number: term for number, term in enumerate(terms) if not term.bonus} or dict(enumerate(terms))
    absence = min(1, max(0.3, math.log(corpus_size + 1, _LARGE)))
    rarities = {
        number: term.weight**_RARITY * (1 if term.count else absence) for number, term in needed.items()
    }
    total = sum(term.weight for term in needed.values())

    def covered(found: int) -> float:
        held = ((strength_in(found, number), rarity) for number, rarity in rarities.items())
        return sum(strength * rarity for strength, rarity in held if strength > NEAR)

    fullest = max(set(passages), key=covered)
    firm = [term for number, term in needed.items() if strength_in(fullest, number) >= INFLECTED]
    reworded = sum(term.weight for term in needed.values() if not term.passages) / total
    size = math.log(corpus_size + 10)
    return Evidence(
        1,
        best_score,
        covered(fullest) / sum(rarities.values()),
        math.log1p(len(firm)),
        sum(strength_in(fullest, number) > NEAR for number in needed) > 1,
        reworded,
        sum(term.weight for term in needed.values() if not term.count) / total,
        sum(term.weight for term in needed.values() if term.guess) / total,
        reworded * size,
        any(term.is_code and not term.is_name for term in firm),
        any(term.is_name for term in firm),
        math.log(len(needed)),
        size,
    )
