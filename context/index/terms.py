"""A term is one thing that a query asks for, with every form in which a text may say it."""

import math
from collections.abc import Iterable, Sequence
from operator import add

from .corpus import Corpus
from .language import ENGLISH, ITALIAN, english_forms, inflections, stems
from .thesaurus import NO_ENTRY, Entry, entry
from .word_lists import Family
from .words import TITLE_MARK

# How well each kind of form stands in for the word that was typed.
EXACT = 1.0
INFLECTED = 0.8
SYNONYM = 0.65
RELATED = 0.35
# This power keeps one rare word from outweighing the rest: a question's rarest word is often not the text's.
RARITY = 0.6
# A stand-in's passages count this much towards how common a term is.
DILUTION = 0.1
# Reading the passages of a stand-in is worth it up to this share of the corpus.
_RARE_ENOUGH = 0.06
# A word in fewer passages than this may not be the usual one for its idea.
_FEW = 30
# A word in more passages than this is not short for another.
_COMPLETE = 80
# In fewer passages than this, being in all of them does not make a word common.
_SMALLEST = 20
# So many synonyms are looked up in the index. The others count only in passages that are read anyway.
SOUGHT = 2

Counts = list[tuple[str | Family, int]]


class Term:
    """`passages` hold it, and `others` only a stand-in. A `bonus` term adds to a score, and is not missed."""

    def __init__(
        self, corpus: Corpus, passages: Sequence[int], share: float, *, others: int = 0, bonus: bool = False
    ) -> None:
        self.passages = passages
        # A rare word with a common synonym is not so rare an idea.
        count = self.count = min(corpus.size, len(passages) + math.ceil(DILUTION * others))
        self.bonus = bonus
        rarity = math.log(1 + (max(corpus.size, _SMALLEST) - count + 0.5) / (max(count, 1) + 0.5))
        self.weight = share * math.pow(rarity, RARITY)
        # Each with its strength, from 0 to 1. Fragments are looked for in a text's words joined by spaces.
        self.words: dict[str, float] = {}
        self.fragments: dict[str, float] = {}
        self.literal = ""
        # What may be run together with other letters in a name.
        self.roots: dict[str, float] = {}
        # What to ask the index for: the term itself, and its weaker stand-ins.
        self.phrases: list[str | Family] = []
        self.stand_ins: list[str | Family] = []
        # The likeliest spelling, if the word that was typed is not in the index.
        self.guess = ""
        # It was typed as an identifier or an acronym.
        self.is_code = False
        # The index or the thesaurus has it, so it is no typo.
        self.is_known = True

    @property
    def is_name(self) -> bool:
        """Whether it was typed as an identifier of several parts."""
        return self.is_code and bool(self.fragments)


def _same_stem(corpus: Corpus, word: str, language: str) -> list[str]:
    (stem,) = stems([word], language)
    start = stem if word.startswith(stem) else word[: max(len(stem) - 2, 2)]
    # `create` has `creating`, and `copy` has `copies`.
    start = start[:-1] if start.endswith(("e", "y")) else start
    if len(start) < 4 and language == ENGLISH:
        # Too many words start so. A few look-ups are quicker than reading them all.
        others = list(corpus.known(english_forms(word)))
    else:
        others = list(corpus.words_starting(start or word))
    return [other for other, its in zip(others, stems(others, language), strict=True) if its == stem]


def _may_be_italian(word: str, language: str) -> bool:
    """Italian keywords come without the small words that would give their language away."""
    return language == ITALIAN or (len(word) > 5 and word.endswith(("a", "i", "o", "ione", "are", "ire")))


def _indexed_forms(corpus: Corpus, word: str, language: str) -> list[str]:
    if len(word) < 3 or not word.isalpha():
        forms = list(corpus.known([word]))
    else:
        languages = (ENGLISH, ITALIAN) if _may_be_italian(word, language) else (ENGLISH,)
        forms = list(dict.fromkeys(form for each in languages for form in _same_stem(corpus, word, each)))
    # A source's label is indexed only as part of its titles.
    return forms or ([word] if corpus.has(TITLE_MARK + word) else [])


def _inflected(words: Iterable[str], language: str) -> list[str]:
    return [form for word in words for form in inflections(word, language)]


def _completions(corpus: Corpus, word: str, is_known: bool) -> dict[str, int]:
    """The commonest longer words that start the same: `configuration` for `config`."""
    if len(word) < (4 if is_known and not word.endswith(("e", "y")) else 5):
        return {}
    longer = corpus.words_starting(word)
    return {other: longer[other] for other in sorted(longer, key=longer.__getitem__)[-4:]}


def _own_forms(corpus: Corpus, word: str, language: str) -> tuple[list[str], list[str | Family]]:
    """The indexed forms of a word, and what to ask the index for."""
    if not _may_be_italian(word, language) and (family := corpus.family(word)):
        return [word, *family.forms], [family]
    forms = _indexed_forms(corpus, word, language)
    return forms, list(forms)


def _stand_ins(corpus: Corpus, word: str, count: int, synonyms: list[str], language: str) -> Counts:
    """What the index has of a word's synonyms and completions, with the number of passages of each."""
    sought = synonyms[:SOUGHT] if count else synonyms
    listed = {each: family for each in sought if language == ENGLISH and (family := corpus.family(each))}
    rest = [each for each in sought if each not in listed]
    # Where synonyms are all that there is, their derived forms are worth finding too.
    derived = [] if count else [form for each in rest for form in _indexed_forms(corpus, each, language)]
    words = corpus.known([*_inflected(rest, language), *derived]) if rest else {}
    if count < _COMPLETE:
        words |= _completions(corpus, word, count > 0)
    return [*words.items(), *((family, family.size) for family in listed.values())]


def word_term(
    corpus: Corpus, word: str, language: str, share: float, phrase: Entry, *, is_loose: bool
) -> Term:
    """`phrase` is the entry of a phrase that has the word. `is_loose` if the text may say it otherwise."""
    forms, phrases = _own_forms(corpus, word, language)
    passages = corpus.holding(phrases)
    count = len(passages)
    own = entry(word, language) if is_loose or count < _FEW else NO_ENTRY
    if not (any(own) or forms or is_loose):
        # Keywords do not tell their language.
        own = entry(word, ITALIAN)
    synonyms, related = map(add, phrase, own)
    others: Counts = []
    if count < _FEW or (is_loose and share == 1):
        others = [
            each for each in _stand_ins(corpus, word, count, synonyms, language) if each[0] not in forms
        ]
    # A word that is only in labels has no passages, yet the index has it.
    term = Term(
        corpus, passages, share, others=sum(size for _, size in others) or (bool(forms) and not count)
    )
    term.is_known = bool(forms or others or synonyms)
    term.phrases = phrases
    term.stand_ins = [other for other, size in others if size <= max(_RARE_ENOUGH * corpus.size, 100)]
    stand_ins = [other for other, _ in others if isinstance(other, str)] + _inflected(synonyms, language)
    term.words = (
        dict.fromkeys(_inflected(related, language), RELATED)
        | dict.fromkeys(stand_ins, SYNONYM)
        | dict.fromkeys(forms, INFLECTED)
        | ({word: EXACT} if word in forms else {})
    )
    roots = dict.fromkeys(synonyms, SYNONYM) | {min(forms, key=len, default=word): INFLECTED}
    term.roots = {root: strength for root, strength in roots.items() if len(root) > 2}
    return term


def name_term(corpus: Corpus, parts: list[str], share: float, *, bonus: bool) -> Term:
    """These words side by side, with or without spaces: `file name`, `file_name`, `fileName`, `filename`."""
    phrases = " ".join(parts), "".join(parts)
    passages = corpus.holding(phrases)
    term = Term(corpus, passages, share, bonus=bonus)
    term.words, term.fragments = {phrases[1]: EXACT}, {f" {phrases[0]} ": EXACT}
    term.phrases = list(phrases)
    return term


def literal_term(corpus: Corpus, literal: str, word: str, share: float = 1.0, *, bonus: bool = False) -> Term:
    """Exact text, punctuation included. `word` is a word in it, if it has any."""
    passages = corpus.containing(literal, word)
    term = Term(corpus, passages, share, bonus=bonus)
    term.literal = literal
    return term
