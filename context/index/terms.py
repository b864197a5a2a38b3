"""A term is one thing that a query asks for, with every form in which a text may say it."""

import math
from collections.abc import Iterable

from .corpus import Corpus
from .language import ENGLISH, ITALIAN, inflections, stems, synonyms
from .words import TITLE_MARK

# How well each kind of form stands in for the word that was typed.
EXACT = 1.0
INFLECTED = 0.8
STAND_IN = 0.68
# This power keeps one rare word from outweighing the rest: a question's rarest word is often not the text's.
RARITY = 0.55
# A stand-in's passages count this much towards how common a term is.
DILUTION = 0.1
# Reading the passages of a stand-in is worth it up to this share of the corpus.
_RARE_ENOUGH = 0.03
# A word in fewer passages than this may not be the usual one for its idea.
_FEW = 30
# In fewer passages than this, being in all of them does not make a word common.
_SMALLEST = 20


class Term:
    """`count` is about how many passages hold it. A `bonus` term adds to a score, and is not missed."""

    def __init__(self, corpus: Corpus, count: int, *, share: float = 1.0, bonus: bool = False) -> None:
        self.count = count
        self.bonus = bonus
        rarity = math.log(1 + (max(max(corpus.size, _SMALLEST) - count, 0) + 0.5) / (max(count, 1) + 0.5))
        self.weight = share * math.pow(rarity, RARITY)
        # Each with its strength, from 0 to 1. Fragments are looked for in a text's words joined by spaces.
        self.words: dict[str, float] = {}
        self.fragments: dict[str, float] = {}
        self.literal = ""
        # What to ask the index for: the term itself, and its weaker stand-ins.
        self.phrases: list[str] = []
        self.stand_ins: list[str] = []
        # The passages that hold it, where they are known already.
        self.passages: set[int] | None = None
        # The likeliest spelling, if the word that was typed is not in the index.
        self.guess = ""
        # It was typed as an identifier or an acronym.
        self.is_code = False

    def accept(self, words: Iterable[str], strength: float) -> None:
        for word in words:
            self.words.setdefault(word, strength)


def _same_stem(corpus: Corpus, word: str, language: str) -> dict[str, int]:
    (stem,) = stems([word], language)
    start = stem if word.startswith(stem) else word[: max(len(stem) - 2, 2)]
    # `create` has `creating`, and `copy` has `copies`.
    start = start[:-1] if start.endswith(("e", "y")) else start
    if len(start) < 4 and language == ENGLISH:
        # Too many words start so. A few look-ups are quicker than reading them all.
        counts = corpus.known({word, *inflections(stem, language), *inflections(word, language)})
    else:
        counts = corpus.words_starting(start or word)
    others = list(counts)
    return {
        other: counts[other]
        for other, its in zip(others, stems(others, language), strict=True)
        if its == stem
    }


def family(corpus: Corpus, word: str, language: str) -> dict[str, int]:
    """The indexed forms of a word, and the number of passages that hold each."""
    if len(word) < 3 or not word.isalpha():
        forms = corpus.known([word])
    else:
        forms = _same_stem(corpus, word, language)
        # Italian keywords come without the small words that would give their language away.
        if language == ITALIAN or (len(word) > 5 and word.endswith(("a", "i", "o", "ione", "are", "ire"))):
            forms |= _same_stem(corpus, word, ENGLISH if language == ITALIAN else ITALIAN)
    # A source's label is indexed only as part of its titles.
    return forms or ({word: 1} if corpus.has(TITLE_MARK + word) else {})


def _synonym_forms(word: str, language: str) -> list[str]:
    return [form for other in synonyms(word, language) for form in inflections(other, language)]


def _stand_ins(corpus: Corpus, word: str, language: str, is_known: bool) -> dict[str, int]:
    """Synonyms, and longer words that start the same: `configuration` for `config`."""
    counts = corpus.known(forms) if (forms := _synonym_forms(word, language)) else {}
    if len(word) >= (4 if is_known and not word.endswith(("e", "y")) else 5):
        longer = corpus.words_starting(word)
        counts |= {other: longer[other] for other in sorted(longer, key=longer.__getitem__)[-4:]}
    return counts


def word_term(corpus: Corpus, word: str, language: str, share: float, *, is_loose: bool) -> Term:
    """`is_loose` if the word may well not be the text's own, as in a question."""
    forms = family(corpus, word, language)
    # Stand-ins take as long to look up as the word does.
    is_needed = (is_loose and share == 1) or sum(forms.values()) < _FEW
    others = _stand_ins(corpus, word, language, bool(forms)) if is_needed else {}
    stand_ins = {other: count for other, count in others.items() if other not in forms}
    counts = sorted(forms.values())
    # Forms of a word tend to share passages. A rare word with a common synonym is not so rare an idea.
    count = sum(counts[-1:]) + sum(counts[:-1]) * 2 // 3 + int(DILUTION * sum(stand_ins.values()))
    term = Term(corpus, min(corpus.size, count), share=share)
    term.accept(forms.keys() & {word}, EXACT)
    term.accept(forms, INFLECTED)
    term.accept(stand_ins if is_needed else _synonym_forms(word, language), STAND_IN)
    # A form that is a hundredth of the whole adds more cost to the look-up than passages.
    term.phrases = [form for form, its in forms.items() if its * 100 >= count or form == word or count < 500]
    term.stand_ins = [
        other for other, its in stand_ins.items() if its <= max(_RARE_ENOUGH * corpus.size, 100)
    ]
    return term


def name_term(corpus: Corpus, parts: list[str], share: float, *, bonus: bool) -> Term:
    """These words side by side, with or without spaces: `file name`, `file_name`, `fileName`, `filename`."""
    phrases = [" ".join(parts), "".join(parts)]
    passages = corpus.holding(phrases)
    term = Term(corpus, len(passages), share=share, bonus=bonus)
    term.words, term.fragments = {phrases[1]: EXACT}, {f" {phrases[0]} ": EXACT}
    term.phrases, term.passages = phrases, passages
    return term


def literal_term(corpus: Corpus, literal: str, word: str, share: float = 1.0, *, bonus: bool = False) -> Term:
    """Exact text, punctuation included. `word` is a word in it, if it has any."""
    passages = corpus.containing(literal, word)
    term = Term(corpus, len(passages), share=share, bonus=bonus)
    term.literal, term.passages = literal, passages
    return term
