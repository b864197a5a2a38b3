"""Find a query's terms in a short text."""

import re
from itertools import pairwise

from .terms import Term
from .words import findable

# For each term that is present, by its position in the query: how well the form found stands in for it.
Strengths = dict[int, float]

_DECLARATION = re.compile(
    r"(?P<macro>#\s*define\s+)|(?P<value>(?:\s*(?:export|const|let|var|static|final)\s)*)"
    r"|[A-Za-z_][\w()]*(?: [\w*]+)* \**"
)


class Matcher:
    def __init__(self, terms: list[Term]) -> None:
        self.weights = [term.weight for term in terms]
        self._by_word: dict[str, list[tuple[int, float]]] = {}
        for number, term in enumerate(terms):
            for word, strength in term.words.items():
                self._by_word.setdefault(word, []).append((number, strength))
        self._first_term = {word: terms[0][0] for word, terms in self._by_word.items()}
        self._vocabulary = set(self._by_word)
        self._fragments = [
            (number, *each) for number, term in enumerate(terms) for each in term.fragments.items()
        ]
        self._literals = [(number, term.literal.lower()) for number, term in enumerate(terms) if term.literal]
        self._in_order = set(pairwise(number for number, term in enumerate(terms) if not term.bonus))

    def find(self, text: str) -> tuple[Strengths, list[str]]:
        """The terms in the text, and its words."""
        words = findable(text).split()
        found: Strengths = {}
        for word in self._vocabulary.intersection(words):
            for number, strength in self._by_word[word]:
                if strength > found.get(number, 0):
                    found[number] = strength
        if self._fragments:
            joined = f" {' '.join(words)} "
            for number, fragment, strength in self._fragments:
                if fragment in joined and strength > found.get(number, 0):
                    found[number] = strength
        for number, literal in self._literals:
            if literal in text.lower():
                found[number] = 1.0
        return found, words

    def placing(self, words: list[str]) -> tuple[float, float]:
        """The weight of the term that opens a sentence, and that of the terms that stand close together."""
        first_term, weights = self._first_term, self.weights
        places = [(place, first_term[word]) for place, word in enumerate(words) if word in first_term]
        near = {}
        for (place, one), (later, other) in pairwise(places):
            if later - place <= 3 and one != other:
                closeness = (1 if (one, other) in self._in_order else 0.5) * (
                    1 if later - place == 1 else 0.7
                )
                near[one, other] = min(weights[one], weights[other]) * closeness
        return weights[places[0][1]] if places and places[0][0] < 3 else 0, sum(near.values())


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
