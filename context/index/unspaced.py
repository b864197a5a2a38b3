"""Find the terms in Chinese or Japanese text, with the index as the only dictionary."""

import math
import re
from collections.abc import Iterator

from .corpus import Corpus
from .language import LIGHT_WORDS, UNSPACED, synonyms
from .terms import DILUTION, EXACT, STAND_IN, Term
from .words import pairs

# Each kind of term's share of the weight that its rarity would give it.
CHARACTER = 0.4
LIGHT = 0.5
STRADDLING = 0.3

# Question words and particles. They also mark where a word ends.
_CHINESE_FILLER = re.compile(
    "怎么样|怎么办|为什么|是什么|有什么|有没有|怎么|怎样|如何|什么|哪些|哪个|哪种|哪里|是否|能否|可以|应该|请问"
    "|一个|一下|我们|我想|多少|(?<!目)的|[了吗呢吧我把是]"
)
_JAPANESE_FILLER = re.compile("方法|場合|教えて|何|[\u3041-\u309f]+")
_KATAKANA_RUN = re.compile("([\u30a1-\u30ff]+)")
_NEVER_FIRST = "ーァィゥェォッャュョン"


def _phrase(run: str) -> str:
    return " ".join(pairs(run)) or f"{run}*"


def _term(corpus: Corpus, run: str, share: float = 1.0, *, bonus: bool = False) -> Term:
    passages = corpus.holding([_phrase(run)])
    others = [] if bonus else synonyms(run, UNSPACED)
    # A rare word with a common synonym is not so rare an idea.
    diluted = int(DILUTION * sum(corpus.known(others).values())) if others else 0
    term = Term(corpus, len(passages) + diluted, share=share, bonus=bonus)
    term.fragments = {run: EXACT} | dict.fromkeys(others, STAND_IN)
    term.phrases, term.stand_ins, term.passages = [_phrase(run)], list(map(_phrase, others)), passages
    return term


def _loanwords(corpus: Corpus, run: str) -> list[Term]:
    """Katakana spells words of any length and strings them together. A final long vowel is optional."""
    run = run.rstrip("ー") or run
    for cut in range(3, len(run) - 2):
        halves = run[:cut], run[cut:]
        if run[cut] not in _NEVER_FIRST and all(_stands_alone(corpus, half) for half in halves):
            return [
                *(_term(corpus, half.rstrip("ー")) for half in halves),
                _term(corpus, run, LIGHT, bonus=True),
            ]
    return [_term(corpus, run)]


def _stands_alone(corpus: Corpus, run: str) -> bool:
    """Whether this is found often enough to be a word, and not just a chance piece of another."""
    return len(corpus.holding([_phrase(run.rstrip("ー") or run)])) >= 2


def _words(corpus: Corpus, run: str) -> list[Term]:
    """Take the most used pairs of characters for words. The other pairs straddle two words."""
    counts = corpus.known(pairs(run))
    # The best reading of each start of the run, with its worth.
    best: list[tuple[float, list[str]]] = [(0, []), (0, [run[0]])]
    for pair in pairs(run):
        is_listed = bool(synonyms(pair, UNSPACED))
        worth = math.log(2 + counts.get(pair, 0)) if pair in counts or is_listed else 0.1
        best.append(max((best[-2][0] + worth, [*best[-2][1], pair]), (best[-1][0], [*best[-1][1], pair[1]])))
    terms = []
    for word in best[-1][1]:
        if len(word) == 1:
            terms.append(_term(corpus, word, CHARACTER))
        else:
            terms.append(_term(corpus, word, LIGHT if word in LIGHT_WORDS else 1.0))
            # A word that the text lacks may share a character with the one that it uses.
            if word not in counts:
                terms += [_term(corpus, character, CHARACTER, bonus=True) for character in word]
    return terms + [_term(corpus, pair, STRADDLING, bonus=True) for pair in counts if pair not in best[-1][1]]


def unspaced_terms(corpus: Corpus, text: str, *, is_japanese: bool, is_whole_query: bool) -> Iterator[Term]:
    runs = (_JAPANESE_FILLER if is_japanese else _CHINESE_FILLER).sub(" ", text).split()
    if is_whole_query and (not runs or len(text) == 2):
        yield _term(corpus, text)
        return
    for piece in filter(None, (piece for run in runs for piece in _KATAKANA_RUN.split(run))):
        yield from _loanwords(corpus, piece) if _KATAKANA_RUN.match(piece) else _words(corpus, piece)
