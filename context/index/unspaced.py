"""Find the terms in Chinese or Japanese text, with the index and the thesaurus for a dictionary."""

import math
import re
from collections.abc import Iterator

from .corpus import Corpus
from .language import LIGHT_WORDS, UNSPACED
from .terms import CLOSE, EXACT, GRADES, SOUGHT, Term, find_form
from .thesaurus import NO_ENTRY, exact_entry, heads_starting
from .words import pairs

# Each kind of term's share of the weight that its rarity would give it.
CHARACTER = 0.45
VERB = 0.75
LIGHT = 0.45
STRADDLING = 0.4
# What each character of a word in the thesaurus adds to a reading, beside the log of the word's count.
LISTED = 1.5

# Question words and particles. They also mark where a word ends.
_CHINESE_FILLER = re.compile(
    "怎么样|怎么办|怎么做|为什么|是什么|有什么|有没有|是不是|能不能|要不要|怎么|怎样|如何|什么|哪些|哪个|哪种|哪里|哪儿"
    "|是否|能否|可以|应该|请问|一个|一下|我们|我想|多少|(?<!目)的|[了吗呢吧我把是哪啥]"
)
# Alone, these say nothing about the subject.
_SMALL_CHARACTERS = frozenset(
    "想让在有和都该给里上后不能还要就会着去做用个这那它到从被对也只才再很得地为与或时方時"
)
_JAPANESE_FILLER = re.compile("方法|場合|教えて|何")
_JAPANESE_PART = re.compile("(?P<loanword>[\u30a1-\u30ff]+)|[^\u3041-\u30ff ]+")
_NEVER_FIRST = "ーァィゥェォッャュョン"


def _phrase(run: str) -> str:
    return run if run.isascii() else " ".join(pairs(run)) or f"{run}*"


def _term(corpus: Corpus, run: str, share: float = 1.0, *, head: str = "", bonus: bool = False) -> Term:
    """`head` is its entry in the thesaurus, if that is spelled otherwise."""
    own = find_form(corpus, [_phrase(run)], EXACT)
    entry = NO_ENTRY if bonus else exact_entry(head or run, UNSPACED)
    groups = [list(dict.fromkeys(word.rstrip("ー") for word in group)) for group in entry]
    sought = groups[0][: SOUGHT if own.in_text else 2 * SOUGHT]
    term = Term(
        corpus, own, share, [find_form(corpus, [_phrase(word)], CLOSE) for word in sought], bonus=bonus
    )
    for grade, group in zip(GRADES, groups, strict=True):
        term.stand_ins[grade] = " ".join(filter(str.isascii, group))
        term.fragments = {word: grade for word in group if not word.isascii()} | term.fragments
    term.fragments[run] = EXACT
    return term


def _loanwords(corpus: Corpus, typed: str) -> list[Term]:
    """Katakana spells words of any length and strings them together. A final long vowel is optional."""
    run = typed.rstrip("ー") or typed
    head = max((typed, run, f"{run}ー"), key=lambda spelling: any(exact_entry(spelling, UNSPACED)))
    if not any(exact_entry(head, UNSPACED)):
        for cut in range(2, len(run) - 1):
            halves = run[:cut], run[cut:]
            if run[cut] not in _NEVER_FIRST and all(_is_loanword(corpus, half, run) for half in halves):
                return [
                    *(_term(corpus, half.rstrip("ー"), head=half) for half in halves),
                    _term(corpus, run, LIGHT, bonus=True),
                ]
    return [_term(corpus, run, head=head)]


def _is_loanword(corpus: Corpus, half: str, whole: str) -> bool:
    """Whether this is a word, and not just a chance piece of the whole."""
    if any(exact_entry(half, UNSPACED)):
        return True
    counts = (len(corpus.holding([_phrase(run.rstrip("ー") or run)])) for run in (half, whole))
    return len(half) > 2 and next(counts) > next(counts) + 1


def _divided(run: str, counts: dict[str, int]) -> list[str]:
    """The likeliest words: those in the thesaurus, and the most used pairs of characters."""
    # The best reading of each end of the run, with its worth.
    best: dict[int, tuple[float, list[str]]] = {len(run): (0, [])}
    for start in reversed(range(len(run))):
        pair = run[start : start + 2]
        worths = {run[start]: 0.5 * (run[start] in _SMALL_CHARACTERS)}
        if len(pair) == 2:
            worths[pair] = math.log(2 + counts[pair]) if pair in counts else 0.1
            for word in filter(run[start:].startswith, heads_starting(pair, UNSPACED)):
                worths[word] = (math.log(2 + counts.get(pair, 0)) / 2 + LISTED) * len(word)
        best[start] = max(
            (worth + best[start + len(word)][0], [word, *best[start + len(word)][1]])
            for word, worth in worths.items()
        )
    return best[0][1]


def _words(corpus: Corpus, run: str, following: str = "") -> Iterator[Term]:
    """In Japanese, the kana `following` the run tell which verb its last character is."""
    counts = corpus.known(pairs(run))
    words = _divided(run, counts)
    for word in words:
        if len(word) > 1:
            term = _term(corpus, word, LIGHT if word in LIGHT_WORDS else 1.0)
            yield term
            # A word that the text lacks may share a character with the one that it uses.
            if not term.passages and len(word) == 2:
                yield from (_term(corpus, character, CHARACTER, bonus=True) for character in word)
        elif word not in _SMALL_CHARACTERS:
            heads = filter((word + following).startswith, heads_starting(word, UNSPACED))
            head = max(heads, key=len, default="")
            yield _term(corpus, word, VERB if head else CHARACTER, head=head)
    yield from (_term(corpus, pair, STRADDLING, bonus=True) for pair in counts if pair not in words)


def _japanese_terms(corpus: Corpus, text: str) -> Iterator[Term]:
    for part in _JAPANESE_PART.finditer(text := _JAPANESE_FILLER.sub(" ", text)):
        if part["loanword"]:
            yield from _loanwords(corpus, part[0])
        else:
            yield from _words(corpus, part[0], text[part.end() :])


def unspaced_terms(corpus: Corpus, text: str, *, is_japanese: bool, is_whole_query: bool) -> list[Term]:
    if is_whole_query and len(text) <= 2:
        return [_term(corpus, text)]
    if is_japanese:
        terms = list(_japanese_terms(corpus, text))
    else:
        terms = [term for run in _CHINESE_FILLER.sub(" ", text).split() for term in _words(corpus, run)]
    return terms or ([_term(corpus, text)] if is_whole_query else [])
