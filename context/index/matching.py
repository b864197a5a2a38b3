"""Find a query's terms in a short text.

What is found is a mask with five bits for each term. The better a form stands in for the term, the more of
them it sets, so `|` keeps the better of two finds and `& ~` leaves what one adds to another.
"""

from collections.abc import Iterable

from .terms import EXACT, GRADES, INFLECTED, Term
from .words import encoded_words, humped_names, name_parts, plain

_LEVELS = sorted([0.0, *GRADES, INFLECTED, EXACT])
_BITS = {strength: (1 << level) - 1 for level, strength in enumerate(_LEVELS)}
_WIDTH = len(_LEVELS) - 1
_ALL = _BITS[EXACT]
# Each bit is worth the step up to its level.
_STRENGTHS = [
    sum(_LEVELS[bit + 1] - _LEVELS[bit] for bit in range(_WIDTH) if bits >> bit & 1)
    for bits in range(_ALL + 1)
]


def mask_of(term: int, strength: float) -> int:
    return _BITS[strength] << _WIDTH * term


def strength_in(mask: int, term: int) -> float:
    return _STRENGTHS[mask >> _WIDTH * term & _ALL]


class Weights(dict[int, float]):
    """The weight of each mask. A search meets the same few again and again."""

    def __init__(self, of_terms: list[float]) -> None:
        self[0] = 0.0
        self._of_terms = of_terms

    def __missing__(self, mask: int) -> float:
        term = (mask.bit_length() - 1) // _WIDTH
        bits = mask >> _WIDTH * term
        weight = self[mask] = self._of_terms[term] * _STRENGTHS[bits] + self[mask ^ bits << _WIDTH * term]
        return weight


def _add(masks: dict[bytes, int], words: str, mask: int) -> None:
    more = dict.fromkeys(words.encode().split(), mask)
    for shared in more.keys() & masks.keys():
        more[shared] |= masks[shared]
    masks |= more


class Matcher:
    def __init__(self, terms: list[Term], weights: Weights) -> None:
        self._weights = weights
        self.masks: dict[bytes, int] = {}
        self._fragments: list[tuple[bytes, int]] = []
        self._literals: list[tuple[str, int]] = []
        own: dict[bytes, int] = {}
        for number, term in enumerate(terms):
            bits = {strength: mask_of(number, strength) for strength in _BITS}
            for strength, words in term.stand_ins.items():
                _add(self.masks, words, bits[strength])
            for word, strength in term.words.items():
                own[word.encode()] = own.get(word.encode(), 0) | bits[strength]
            self._fragments += [(each.encode(), bits[strength]) for each, strength in term.fragments.items()]
            if term.literal:
                self._literals.append((term.literal.lower(), bits[EXACT]))
        # A word of the query does not also stand in for another.
        self.masks |= own

    def learn_names(self, texts: Iterable[str]) -> None:
        """From now on, find terms inside the camelCase names of these texts too."""
        for name in set(humped_names(" ".join(map(plain, texts)).encode())):
            if mask := self.find(name_parts(name).decode()):
                self.masks[name.lower()] = self.masks.get(name.lower(), 0) | mask

    def find(self, text: str) -> int:
        return self.find_each(text)[0]

    def find_each(self, text: str) -> tuple[int, int, float, list[bytes]]:
        """The terms in the text, those in it more than once, the weight of every use, and its words."""
        words, weights = encoded_words(text), self._weights
        found = repeated = 0
        total = 0.0
        for mask in filter(None, map(self.masks.get, words)):
            repeated |= found & mask
            found |= mask
            total += weights[mask]
        if self._fragments or self._literals:
            found |= self._in_runs(text, words)
        return found, repeated, total, words

    def _in_runs(self, text: str, words: list[bytes]) -> int:
        found = 0
        joined = b" %b " % b" ".join(words)
        for fragment, mask in self._fragments:
            if fragment in joined:
                found |= mask
        for literal, mask in self._literals:
            if literal in text.lower():
                found |= mask
        return found
