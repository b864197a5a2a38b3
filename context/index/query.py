"""Read a query as terms. No part of it ever reaches SQLite as syntax."""

import math
import re
from typing import NamedTuple

from .corpus import Corpus
from .language import (
    CHINESE_FILLER,
    ENGLISH,
    ENGLISH_FILLER,
    ITALIAN,
    ITALIAN_FILLER,
    JAPANESE_FILLER,
    KANA,
    KATAKANA_RUN,
    LIGHT_WORDS,
    UNSPACED,
    synonyms,
)
from .terms import Term, add_synonyms, family, literal_term, name_term, unspaced_term, word_term
from .words import UNSPACED_RUN, pairs, plain, split_humps, words

MAX_TERMS = 40
# Each term's share of the weight that its rarity would give it.
LIGHT = 0.5
PART = 0.6
NAME = 0.8
PHRASE = 0.5
LITERAL = 0.5
CHARACTER = 0.4
STRADDLING = 0.3

_SYMBOLS = re.compile(r"[^\w\s]")
_AFFIXED = re.compile(r"^(?:[^\w\s]|__)|(?:[^\w\s.]|__)$")


class Query(NamedTuple):
    terms: list[Term]
    # The names that it may be asking for, in lower case and without punctuation.
    names: set[str]
    # Those among them that were typed as identifiers, as they were typed.
    identifiers: list[str]


def _bare(token: str) -> str:
    """A token without the punctuation of the sentence around it."""
    token = token.strip("“”‘’«»「」『』，。？！、：；（）")
    if not any(map(str.isalnum, token)):
        return token.strip("`\"'") or token
    token = token.rstrip("?!.,;:").strip("`\"'").removesuffix("()").rstrip("?!.,;:")
    return (
        token
        if "(" in token and ")" in token[:-1] + ")" * (token[0] != "(" or not token[1].isalnum())
        else token.strip("()")
    )


class _Reader:
    def __init__(self, corpus: Corpus, text: str) -> None:
        self.corpus = corpus
        self.query = Query([], set(), [])
        self.tokens = [_bare(token) for token in " ".join(UNSPACED_RUN.split(text)).split()][: 3 * MAX_TERMS]
        self.typed = words(plain(" ".join(self.tokens)))
        italian = sum(word in ITALIAN_FILLER for word in self.typed)
        self.language = ITALIAN if italian > sum(word in ENGLISH_FILLER for word in self.typed) else ENGLISH
        self.filler = ITALIAN_FILLER if self.language == ITALIAN else ENGLISH_FILLER
        if self.filler.issuperset(self.typed):
            self.filler = frozenset()
        self.is_japanese = bool(KANA.search(text))
        self.by_word: dict[str, Term] = {}

    def read(self) -> Query:
        for token in dict.fromkeys(filter(None, self.tokens)):
            if len(self.query.terms) < MAX_TERMS:
                self._token(token)
        self._neighbours()
        return self.query

    def _token(self, token: str) -> None:
        whole = words(plain(token))
        parts = words(split_humps(plain(token)))[:MAX_TERMS]
        if not parts:
            # Between words, a lone mark is punctuation.
            if token not in "?!.,;:-–—" or not self.typed:
                self.query.terms.append(literal_term(self.corpus, token, ""))
        elif UNSPACED_RUN.match(whole[0]):
            self._unspaced(whole[0])
        elif _AFFIXED.search(token):
            self._identifier(token, whole, parts)
            longest = max(whole, key=len)
            self.query.terms.append(literal_term(self.corpus, token, longest, bonus=True))
        elif len(parts) > 1 and not re.search("['’]", token):
            self._identifier(token, whole, parts)
        else:
            for word in whole:
                if word not in self.filler or (token.isupper() and len(token) > 1):
                    self._word(word, LIGHT if word in LIGHT_WORDS else 1.0)

    def _identifier(self, token: str, whole: list[str], parts: list[str]) -> None:
        self.query.names.update(("".join(parts), "".join(words(plain(token.rpartition(".")[2])))))
        self.query.identifiers.append(token.rpartition(".")[2])
        for part in parts:
            self._word(part, PART if len(parts) > 1 else 1.0)
        if len(parts) > 1:
            self._name(parts, NAME)
            last = words(split_humps(plain(token.rpartition(".")[2])))
            if 1 < len(last) < len(parts):
                self._name(last, NAME)

    def _name(self, parts: list[str], share: float) -> None:
        term = name_term(self.corpus, parts, share)
        if term.count:
            self.query.terms.append(term)
            for part in parts:
                if part in self.by_word:
                    self.by_word[part].accept(["".join(parts)], 1.0)

    def _word(self, word: str, share: float) -> None:
        if word in self.by_word:
            return
        term = word_term(self.corpus, word, family(self.corpus, word, self.language), self.language, share)
        is_misspelt = not term.words
        add_synonyms(self.corpus, term, word, self.language)
        if is_misspelt and not term.words:
            from .spelling import correction, run_together

            if parts := run_together(self.corpus, word):
                return self._identifier(word, [word], parts)
            if meant := correction(self.corpus, word):
                term = word_term(
                    self.corpus, meant, family(self.corpus, meant, self.language), self.language, share
                )
                term.is_guess = True
                self.query.names.add(meant)
        self.by_word[word] = term
        self.query.terms.append(term)

    def _neighbours(self) -> None:
        """Words typed apart may be one name in the text: `thread pool executor`, `is instance`."""
        typed = [word for word in self.typed[:MAX_TERMS] if word.isascii()]
        spans = [
            typed[start:end]
            for start in range(len(typed))
            for end in range(start + 2, min(start + 5, len(typed)) + 1)
        ]
        spans = [span for span in spans if not self.filler.issuperset(span)]
        joined = self.corpus.known("".join(span) for span in spans)
        taken = {word for term in self.query.terms if term.bonus for word in term.words}
        self.query.names.update(self.by_word)
        for span in spans:
            name = "".join(span)
            self.query.names.add(name)
            if name not in taken and (name in joined or len(span) == len(typed)):
                taken.add(name)
                self._name(span, PHRASE)

    def _unspaced(self, text: str) -> None:
        filler = JAPANESE_FILLER if self.is_japanese else CHINESE_FILLER
        runs = filler.sub(" ", text[: 2 * MAX_TERMS]).split() or ([text] if len(self.typed) == 1 else [])
        for run in (piece for run in runs for piece in KATAKANA_RUN.split(run) if piece):
            if KATAKANA_RUN.match(run):
                self._loanword(run.rstrip("ー") or run)
            else:
                self._characters(run)

    def _loanword(self, run: str) -> None:
        """Katakana spells words of any length, and strings them together."""
        whole = unspaced_term(self.corpus, run)
        for cut in range(3, len(run) - 1):
            halves = run[:cut].rstrip("ー"), run[cut:]
            if run[cut] not in "ーァィゥェォッャュョン" and all(
                self.corpus.has(" ".join(pairs(half)) + f" {half[-1]}") for half in (run[:cut], run[cut:])
            ):
                self.query.terms.extend(unspaced_term(self.corpus, half) for half in halves)
                self.query.terms.append(unspaced_term(self.corpus, run, share=PHRASE, bonus=True))
                return
        if whole.count or whole.stand_ins:
            self.query.terms.append(whole)
        else:
            self.query.terms.extend(
                unspaced_term(self.corpus, pair, share=1.5 / len(run)) for pair in pairs(run)
            )

    def _characters(self, run: str) -> None:
        """Take the most used pairs of characters for words. The other pairs straddle two words."""
        counts = self.corpus.known(pairs(run))
        best: list[tuple[float, list[str]]] = [(0, []), (0, [run[0]])]
        for pair in pairs(run):
            is_word = pair in counts or bool(synonyms(pair, UNSPACED)) or len(run) == 2
            as_pair = (
                best[-2][0] + math.log(2 + counts.get(pair, 0)) if is_word else -1,
                [*best[-2][1], pair],
            )
            best.append(max(as_pair, (best[-1][0], [*best[-1][1], pair[1]])))
        chosen = best[-1][1]
        for word in chosen:
            share = CHARACTER if len(word) == 1 else LIGHT if word in LIGHT_WORDS else 1.0
            self.query.terms.append(unspaced_term(self.corpus, word, share=share))
        for pair in counts.keys() - chosen:
            self.query.terms.append(unspaced_term(self.corpus, pair, share=STRADDLING, bonus=True))


def read_query(corpus: Corpus, text: str) -> Query:
    return _Reader(corpus, text).read()
