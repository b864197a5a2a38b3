"""Tell a query that the corpus answers from one that only shares a word or two with it."""

import math

from .matching import strength_in
from .terms import INFLECTED, Term

# The share of a query's weight that one passage must hold, by how many of its terms that passage has.
_ENOUGH = (0.6, 0.6, 0.53, 0.42, 0.36)
# The same, where the passage has a name that was typed as code, or two terms and no word is foreign.
_ENOUGH_IF_FAMILIAR = 0.34
_ENOUGH_IF_LENIENT = 0.15
_GUESS = 0.8
# This power lets the rare words decide, and this one forgives another form of a word.
_RARITY = 2.4
_FORM = 0.7
# From this many passages on, a word's absence is as telling as it gets.
_LARGE = 10_000


def is_related(terms: list[Term], passages: list[int], corpus_size: int, *, lenient: bool) -> bool:
    """Whether any of these passages, given by the terms found in each, is about what the query asks."""
    absence = min(1, max(0.3, math.log(corpus_size + 1, _LARGE)))
    needed = [
        (number, term, term.weight**_RARITY * (1 if term.count else absence))
        for number, term in enumerate(terms)
        if not term.bonus
    ]
    total = sum(weight for _, _, weight in needed) or 1
    is_foreign = any(term.guess or not term.count for _, term, _ in needed)
    for found in passages:
        held = [(term, weight, strength_in(found, number)) for number, term, weight in needed]
        share = sum(
            weight * strength**_FORM * (_GUESS if term.guess else 1) for term, weight, strength in held
        )
        firm = [term for term, _, strength in held if strength >= INFLECTED]
        is_familiar = any(term.is_code for term in firm) or (len(firm) > 1 and not is_foreign)
        enough = _ENOUGH_IF_FAMILIAR if is_familiar else _ENOUGH[min(len(firm), 4)]
        if share / total >= (_ENOUGH_IF_LENIENT if lenient and firm else enough):
            return True
    return False
