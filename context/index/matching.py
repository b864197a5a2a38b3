"""Find a query's terms in a short text.

What is found is a mask with three bits for each term. The better a form stands in for the term, the more of
them it sets, so `|` keeps the better of two finds and `& ~` leaves what one adds to another.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from .terms import EXACT, INFLECTED, STAND_IN, Term
from .words import encoded_words, humped_names, name_parts, plain

_BITS = {STAND_IN: 0b001, INFLECTED: 0b011, EXACT: 0b111}
_STRENGTHS = {0: 0.0} | {bits: strength for strength, bits in _BITS.items()}
_STEPS = (STAND_IN, INFLECTED - STAND_IN, EXACT - INFLECTED)
# The first words of a sentence say what it is about.
_OPENING_WORDS = 8

_DECLARATION = re.compile(
    r"(?P<macro>#\s*define\s+)|(?P<value>(?:\s*(?:export|const|let|var|static|final)\s)*)"
    r"|[A-Za-z_][\w()]*(?: [\w*]+)* \**"
)


def strength_in(mask: int, term: int) -> float:
    return _STRENGTHS[mask >> 3 * term & 0b111]


class Weights(dict[int, float]):
    """The weight of each mask. A search meets the same few again and again."""

    def __init__(self, of_terms: list[float]) -> None:
        self[0] = 0.0
        for place, weight in enumerate(weight * step for weight in of_terms for step in _STEPS):
            self[1 << place] = weight

    def __missing__(self, mask: int) -> float:
        lowest = mask & -mask
        weight = self[mask] = self[lowest] + self[mask ^ lowest]
        return weight


class Matcher:
    """It finds terms in parts of the `texts`, whose camelCase names it splits once for all."""

    def __init__(self, terms: list[Term], texts: Iterable[str]) -> None:
        self.masks: dict[bytes, int] = defaultdict(int)
        self._fragments: list[tuple[bytes, int]] = []
        self._literals: list[tuple[str, int]] = []
        for number, term in enumerate(terms):
            for word, strength in term.words.items():
                self.masks[word.encode()] |= _BITS[strength] << 3 * number
            for fragment, strength in term.fragments.items():
                self._fragments.append((fragment.encode(), _BITS[strength] << 3 * number))
            if term.literal:
                self._literals.append((term.literal.lower(), _BITS[EXACT] << 3 * number))
        self._vocabulary = set(self.masks)
        for name in set(humped_names(" ".join(map(plain, texts)).encode())):
            if mask := self.find(name_parts(name).decode())[0]:
                self.masks[name.lower()] |= mask
        self._vocabulary.update(self.masks)

    def find(self, text: str) -> tuple[int, int]:
        """The terms in the text, and those among its first words."""
        words = encoded_words(text)
        found = opening = 0
        for word in self._vocabulary.intersection(words):
            found |= self.masks[word]
            if words.index(word) < _OPENING_WORDS:
                opening |= self.masks[word]
        if self._fragments:
            joined = b" %b " % b" ".join(words)
            for fragment, mask in self._fragments:
                if (place := joined.find(fragment)) >= 0:
                    found |= mask
                    if joined.count(b" ", 0, place) <= _OPENING_WORDS:
                        opening |= mask
        for literal, mask in self._literals:
            if literal in text.lower():
                found |= mask
        return found, opening


def declares(code: str, name: str) -> bool:
    """Whether a line of the code gives the name a value, or declares it as C does."""
    end = 0
    while (start := code.find(name, end)) >= 0:
        end = start + len(name)
        if before := _DECLARATION.fullmatch(code, code.rfind("\n", 0, start) + 1, start):
            after = (
                r"\s" if before["macro"] else r" ?=[^=]|: " if before["value"] is not None else r" ?(OF)?\("
            )
            if re.match(after, code[end : end + 5]):
                return True
    return False
