"""Find a query's terms in a short text.

What is found is a mask with four bits for each term. The better a form stands in for the term, the more of
them it sets, so `|` keeps the better of two finds and `& ~` leaves what one adds to another.
"""

from collections.abc import Iterable

from .terms import EXACT, INFLECTED, RELATED, SYNONYM, Term
from .words import encoded_words, humped_names, name_parts, plain

_BITS = {0.0: 0, RELATED: 0b0001, SYNONYM: 0b0011, INFLECTED: 0b0111, EXACT: 0b1111}
_WIDTH = 4
_ALL = _BITS[EXACT]
_STRENGTHS = [
    (bits & 1) * RELATED
    + (bits >> 1 & 1) * (SYNONYM - RELATED)
    + (bits >> 2 & 1) * (INFLECTED - SYNONYM)
    + (bits >> 3) * (EXACT - INFLECTED)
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


class Matcher:
    def __init__(self, terms: list[Term]) -> None:
        self.masks: dict[bytes, int] = {}
        self._fragments: list[tuple[bytes, int]] = []
        self._literals: list[tuple[str, int]] = []
        for number, term in enumerate(terms):
            bits = {strength: mask_of(number, strength) for strength in _BITS}
            for word, strength in term.words.items():
                encoded = word.encode()
                self.masks[encoded] = self.masks.get(encoded, 0) | bits[strength]
            self._fragments += [(each.encode(), bits[strength]) for each, strength in term.fragments.items()]
            if term.literal:
                self._literals.append((term.literal.lower(), bits[EXACT]))

    def learn_names(self, texts: Iterable[str]) -> None:
        """From now on, find terms inside the camelCase names of these texts too."""
        for name in set(humped_names(" ".join(map(plain, texts)).encode())):
            if mask := self.find(name_parts(name).decode()):
                self.masks[name.lower()] = self.masks.get(name.lower(), 0) | mask

    def find(self, text: str) -> int:
        return self.find_each(text)[0]

    def find_each(self, text: str) -> tuple[int, int, int, list[bytes]]:
        """The terms in the text, those in it more than once, how many words are terms, and its words."""
        words = encoded_words(text)
        found = repeated = count = 0
        for mask in filter(None, map(self.masks.get, words)):
            repeated |= found & mask
            found |= mask
            count += 1
        if self._fragments or self._literals:
            found |= self._in_runs(text, words)
        return found, repeated, count, words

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
