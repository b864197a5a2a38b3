"""A term is one thing that a query asks for, with every form in which a text may say it."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from .corpus import Corpus
from .language import ENGLISH, ITALIAN, english_forms, inflections, stems
from .thesaurus import NO_ENTRY, Entry, entry, merged
from .word_lists import Family
from .words import TITLE_MARK

# How well each kind of form stands in for the word that was typed.
EXACT = 1.0
INFLECTED = 0.8
CLOSE = 0.68
NEAR = 0.45
LOOSE = 0.27
# Those of an Entry's groups.
GRADES = (CLOSE, NEAR, LOOSE)
# Terms weigh less in a long query, but not in full proportion: five that match say more than one.
DAMPING = 0.5
# This power keeps one rare word from outweighing the rest: a question's rarest word is often not the text's.
RARITY = 0.45
# A stand-in's passages count this much towards how common a term is.
DILUTION = 0.05
# Reading the passages of a stand-in is worth it up to this share of the corpus.
_RARE_ENOUGH = 0.12
# A word in fewer passages than this may not be the usual one for its idea.
_FEW = 30
# A word in more passages than this is not short for another.
_COMPLETE = 80
# In fewer passages than this, being in all of them does not make a word common.
_SMALLEST = 20
# So many stand-ins are looked up in the index. The others count only in passages that are read anyway.
SOUGHT = 3


class Form(NamedTuple):
    """One way to say a term, and the passages that do."""

    strength: float
    in_text: Sequence[int]
    in_title: Sequence[int]


def find_form(corpus: Corpus, wanted: Collection[str | Family], strength: float) -> Form:
    in_text = corpus.holding(wanted)
    return Form(strength, in_text, corpus.holding(wanted, in_title=True) if in_text else ())


class Term:
    """`others` are stand-ins, weakest first. A `bonus` term adds to a score, and is not missed."""

    def __init__(
        self, corpus: Corpus, own: Form, share: float, others: Sequence[Form] = (), *, bonus: bool = False
    ) -> None:
        self.passages = own.in_text
        most = max(_RARE_ENOUGH * corpus.size, 100)
        self.forms = [*(form for form in others if 0 < len(form.in_text) <= most), own]
        # A rare word with a common synonym is not so rare an idea.
        diluted = math.ceil(DILUTION * sum(len(form.in_text) for form in others if form.strength == CLOSE))
        is_indexed = bool(own.in_title) or len(self.forms) > 1
        count = self.count = min(corpus.size, len(own.in_text) + diluted) or int(is_indexed)
        self.bonus = bonus
        rarity = math.log(1 + (max(corpus.size, _SMALLEST) - count + 0.5) / (max(count, 1) + 0.5))
        self.weight = share * math.pow(rarity, RARITY)
        # Each with its strength, from 0 to 1. Fragments are looked for in a text's words joined by spaces.
        self.words: dict[str, float] = {}
        self.fragments: dict[str, float] = {}
        self.literal = ""
        # The forms of the thesaurus's words, for each grade.
        self.stand_ins: dict[float, str] = {}
        # What may be run together with other letters in a name.
        self.roots: dict[str, float] = {}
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


def total_weight(terms: list[Term]) -> float:
    return sum(term.weight for term in terms if not term.bonus) or 1.0


def damped_weights(terms: list[Term]) -> list[float]:
    total = total_weight(terms)
    return [term.weight / total**DAMPING for term in terms]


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


def _completions(corpus: Corpus, word: str, count: int) -> list[str]:
    """The commonest longer words that start the same: `configuration` for `config`."""
    if count >= _COMPLETE or len(word) < (4 if count and not word.endswith(("e", "y")) else 5):
        return []
    longer = corpus.words_starting(word)
    return sorted(longer, key=longer.__getitem__)[-4:]


def _own_forms(corpus: Corpus, word: str, language: str) -> tuple[list[str], list[str | Family]]:
    """The indexed forms of a word, and what to ask the index for."""
    if not _may_be_italian(word, language) and (family := corpus.family(word)):
        return [word, *family.forms], [family]
    forms = _indexed_forms(corpus, word, language)
    return forms, list(forms)


def _stand_ins(
    corpus: Corpus, words: list[str], strength: float, language: str, *, derived: bool
) -> list[Form]:
    """What the index has of these words. `derived` if every word with the same stem is worth finding."""
    listed = {each: family for each in words if language == ENGLISH and (family := corpus.family(each))}
    rest = [each for each in words if each not in listed]
    if derived:
        rest = [form for each in rest for form in _indexed_forms(corpus, each, language)]
    elif language != ENGLISH or not corpus.has_lists:
        # What the lists leave out is too rare to look for in every form.
        rest = inflections(rest, language).split()
    return [
        find_form(corpus, wanted, strength)
        for wanted in ([[each] for each in listed.values()] + [rest])
        if wanted
    ]


def _sought(corpus: Corpus, count: int, others: Entry, language: str) -> list[Form]:
    """The best stand-ins of a word that `count` passages hold. Where there are none, it needs more."""
    most = SOUGHT if count else 2 * SOUGHT
    close = list(dict.fromkeys(others.close))[:most]
    return [
        *_stand_ins(corpus, others.near[: most - len(close)], NEAR, language, derived=False),
        *_stand_ins(corpus, close, CLOSE, language, derived=not count),
    ]


def word_term(
    corpus: Corpus, word: str, language: str, share: float, pairs: Entry, *, is_loose: bool
) -> Term:
    """`pairs` is what it means with the words beside it. `is_loose` if the text may say it otherwise."""
    forms, wanted = _own_forms(corpus, word, language)
    # A word of a source's label may be in titles and in no text.
    own = Form(EXACT, corpus.holding(wanted), corpus.holding(wanted, in_title=True))
    count = len(own.in_text)
    listed = entry(word, language) if is_loose or count < _FEW else NO_ENTRY
    if not (any(listed) or forms or (is_loose and language == ENGLISH)):
        # Keywords do not tell their language, and Italian borrows English words.
        language = ITALIAN if language == ENGLISH else ENGLISH
        listed = entry(word, language)
    others, sought, longer = merged(pairs, listed), [], []
    if count < _FEW or (is_loose and share == 1):
        longer = [each for each in _completions(corpus, word, count) if each not in forms]
        sought = [*_sought(corpus, count, others, language), find_form(corpus, longer, CLOSE)]
    term = Term(corpus, own, share, sought)
    # A word that lacks only its last letter is a typo, not an abbreviation.
    is_abbreviation = bool(longer) and min(map(len, longer)) > len(word) + 1
    term.is_known = bool(forms or any(listed) or pairs.close or is_abbreviation)
    term.words = dict.fromkeys(longer, CLOSE) | dict.fromkeys(forms, INFLECTED)
    term.words |= {word: EXACT} if word in forms else {}
    term.stand_ins = {
        grade: inflections(group, language) for grade, group in zip(GRADES, others, strict=True)
    }
    roots = dict.fromkeys(others.close, CLOSE) | {min(forms, key=len, default=word): INFLECTED}
    term.roots = {root: strength for root, strength in roots.items() if len(root) > 2}
    return term


def name_term(corpus: Corpus, parts: list[str], share: float, *, bonus: bool) -> Term:
    """These words side by side, with or without spaces: `file name`, `file_name`, `fileName`, `filename`."""
    phrases = " ".join(parts), "".join(parts)
    term = Term(corpus, find_form(corpus, phrases, EXACT), share, bonus=bonus)
    term.words, term.fragments = {phrases[1]: EXACT}, {f" {phrases[0]} ": EXACT}
    return term


def literal_term(corpus: Corpus, literal: str, word: str, share: float = 1.0, *, bonus: bool = False) -> Term:
    """Exact text, punctuation included. `word` is a word in it, if it has any."""
    term = Term(corpus, Form(EXACT, corpus.containing(literal, word), ()), share, bonus=bonus)
    term.literal = literal
    return term
