"""A term is one thing that a query asks for, with every form in which a text may say it."""

import math
import os
from collections.abc import Iterable

from .corpus import Corpus
from .language import ENGLISH, ITALIAN, UNSPACED, inflections, stems, synonyms
from .words import pairs

# How well each kind of form stands in for the word that was typed.
INFLECTED = 0.9
COMPLETED = 0.5
SYNONYM = 0.55


class Term:
    """`count` is about how many passages hold it. A `bonus` term adds to a score, and is not missed."""

    def __init__(self, corpus: Corpus, count: int, *, share: float = 1.0, bonus: bool = False) -> None:
        self.count = count
        self.bonus = bonus
        self.weight = share * math.log(1 + (max(corpus.size - count, 0) + 0.5) / (max(count, 1) + 0.5))
        # Each with its strength, from 0 to 1. Fragments are looked for in a text's words joined by spaces.
        self.words: dict[str, float] = {}
        self.fragments: dict[str, float] = {}
        self.literal = ""
        # What to ask the index for: the term itself, and its weaker stand-ins.
        self.phrases: list[str] = []
        self.stand_ins: list[str] = []
        # The passages that hold it, where they are known already.
        self.passages: set[int] | None = None
        self.is_guess = False

    def accept(self, words: Iterable[str], strength: float) -> None:
        for word in words:
            if word not in self.words:
                self.words[word] = strength
                (self.phrases if strength >= INFLECTED else self.stand_ins).append(word)


def _same_stem(corpus: Corpus, word: str, language: str) -> dict[str, int]:
    (stem,) = stems([word], language)
    start = os.path.commonprefix([word, stem])
    # `use` has `using`, and `copy` has `copies`.
    counts = corpus.words_starting(start[:-1] if len(start) > 2 and start[-1] in "ey" else start)
    others = list(counts)
    return {
        other: counts[other]
        for other, its in zip(others, stems(others, language), strict=True)
        if its == stem
    }


def family(corpus: Corpus, word: str, language: str) -> dict[str, int]:
    """The indexed forms of a word, and the number of passages that hold each."""
    if len(word) < 3 or not word.isalpha():
        return corpus.known([word])
    forms = _same_stem(corpus, word, language)
    # Italian keywords come without the small words that would give their language away.
    if language == ITALIAN or (len(word) > 5 and word[-1] in "aio") or word.endswith(("ione", "are", "ire")):
        forms |= _same_stem(corpus, word, ENGLISH if language == ITALIAN else ITALIAN)
    return forms


def word_term(corpus: Corpus, word: str, forms: dict[str, int], language: str, share: float = 1.0) -> Term:
    counts = sorted(forms.values())
    # Forms of a word tend to share passages.
    term = Term(corpus, min(corpus.size, sum(counts[-1:]) + sum(counts[:-1]) * 2 // 3), share=share)
    term.accept(forms.keys() & {word}, 1.0)
    term.accept(forms, INFLECTED)
    if len(word) >= 4:
        longer = corpus.words_starting(word)
        term.accept(sorted(longer, key=longer.__getitem__, reverse=True)[:6], COMPLETED)
    return term


def add_synonyms(corpus: Corpus, term: Term, word: str, language: str) -> None:
    others = synonyms(word, language)
    if language == UNSPACED:
        term.fragments |= dict.fromkeys(others, SYNONYM)
        term.stand_ins += map(_unspaced_phrase, others)
    else:
        term.accept((form for other in others for form in inflections(other, language)), SYNONYM)


def _unspaced_phrase(run: str) -> str:
    return " ".join(pairs(run)) or f"{run}*"


def unspaced_term(corpus: Corpus, run: str, *, share: float = 1.0, bonus: bool = False) -> Term:
    """A term for characters of a script without spaces."""
    passages = corpus.holding([_unspaced_phrase(run)], "body")
    term = Term(corpus, len(passages), share=share, bonus=bonus)
    term.fragments, term.phrases, term.passages = {run: 1.0}, [_unspaced_phrase(run)], passages
    add_synonyms(corpus, term, run, UNSPACED)
    return term


def name_term(corpus: Corpus, parts: list[str], share: float) -> Term:
    """A bonus for these words side by side, with or without spaces: `file name`, `file_name`, `fileName`."""
    phrases = [" ".join(parts), "".join(parts)]
    passages = corpus.holding(phrases, "body")
    term = Term(corpus, len(passages), share=share, bonus=True)
    term.words, term.fragments = {phrases[1]: 1.0}, {f" {phrases[0]} ": 1.0}
    term.phrases, term.passages = phrases, passages
    return term


def literal_term(corpus: Corpus, literal: str, word: str, *, share: float = 1.0, bonus: bool = False) -> Term:
    """A term for exact text, punctuation included. `word` is a word in it, if it has any."""
    passages = corpus.containing(literal, word)
    term = Term(corpus, len(passages), share=share, bonus=bonus)
    term.literal, term.passages = literal, passages
    return term
