"""Read a query as terms. No part of it ever reaches SQLite as syntax."""

import re
from itertools import pairwise
from typing import NamedTuple

from .corpus import Corpus
from .intent import Intent, intent_of
from .language import (
    AFTER_KEYWORD,
    ENGLISH,
    ENGLISH_FILLER,
    ITALIAN,
    ITALIAN_FILLER,
    KEYWORDS,
    LIGHT_WORDS,
    MILD_WORDS,
    has_kana,
    stems,
)
from .terms import EXACT, INFLECTED, Term, literal_term, name_term, word_term
from .thesaurus import NO_ENTRY, Entry, merged, pair_entry
from .words import UNSPACED_RUN, name_parts, plain, words

MAX_TERMS = 40
# Each may take a pass over all the text.
MAX_LITERALS = 4
MAX_TOKEN_CHARS = 100
# Each kind of term's share of the weight that its rarity would give it.
LIGHT = 0.3
MILD = 0.6
NAME = 1.1
PHRASE = 0.25
LITERAL = 0.8
_LONGEST_NAME = 5
# How many words apart the two of a pair may be, and if one of them is a small word.
_PAIR_REACH = 5
_SMALL_PAIR_REACH = 2

_AFFIXED = re.compile(r"^(?:[^\w\s]|_)|(?:[^\w\s.]|_)$")
_HYPHENATED = re.compile(r"[A-Z]*[a-z]*(?:-[a-z]+)+")
_SENTENCE_MARKS = "?!.,;:"


class Query(NamedTuple):
    terms: list[Term]
    # The names that it may be asking for, in lower case and without punctuation.
    names: set[str]
    # Those that it may be asking for as they were typed.
    identifiers: list[str]
    # It has small words, or is in a script that hides them.
    is_sentence: bool
    intent: Intent

    @property
    def literals(self) -> list[str]:
        return [term.literal for term in self.terms if term.literal]


def _bare(token: str) -> str:
    """A token without the punctuation of the sentence around it."""
    token = token[:MAX_TOKEN_CHARS].strip("“”‘’«»「」『』，。？！、：；（）")
    if not any(map(str.isalnum, token)):
        return token.strip("`\"'") or token
    token = token.rstrip(_SENTENCE_MARKS).strip("`\"'").removesuffix("()").rstrip(_SENTENCE_MARKS)
    is_aside = token.count("(") != token.count(")") or re.fullmatch(r"\(\w+\)", token)
    return token.strip("()") if is_aside else token


def _parts(name: str) -> list[str]:
    return words(name_parts(plain(name).encode()).decode())


class _Reader:
    def __init__(self, corpus: Corpus, text: str) -> None:
        self.corpus = corpus
        self.text = text
        tokens = (text if text.isascii() else " ".join(UNSPACED_RUN.split(text))).split()
        self.tokens = [_bare(token) for token in tokens[: 3 * MAX_TERMS]]
        self.typed = words(" ".join(self.tokens))
        italian = sum(word in ITALIAN_FILLER for word in self.typed)
        self.language = ITALIAN if italian > sum(word in ENGLISH_FILLER for word in self.typed) else ENGLISH
        self.filler = ITALIAN_FILLER if self.language == ITALIAN else ENGLISH_FILLER
        # Small words count only in a query that has nothing else.
        if self.filler.issuperset(self.typed) and all(map(words, filter(None, self.tokens))):
            self.filler = frozenset()
        self.is_sentence = not self.filler.isdisjoint(self.typed)
        is_prose = self.is_sentence or not "".join(self.typed).isascii()
        self.query = Query([], set(), [], is_prose, intent_of(" ".join(tokens), is_sentence=self.is_sentence))
        self._stems = stems(self.typed[:MAX_TERMS], self.language)
        self.by_word: dict[str, Term] = {}

    def read(self) -> Query:
        for token in dict.fromkeys(filter(None, self.tokens)):
            if len(self.query.terms) < MAX_TERMS:
                self._token(token)
        self._neighbours()
        return self.query

    def _token(self, token: str) -> None:
        whole = words(token)
        if not whole:
            # Between words, a lone mark is punctuation, but nobody exclaims among keywords.
            is_mark = len(token) == 1 and token in _SENTENCE_MARKS + "-–—" and bool(self.typed)
            if not is_mark or (token == "!" and not self.is_sentence):
                self._literal(token, "")
        elif not token.isascii() and UNSPACED_RUN.match(whole[0]):
            self._unspaced(whole[0])
        elif _AFFIXED.search(token):
            self._affixed(token, max(whole, key=len))
        elif (
            len(_parts(token)) > 1 and not re.search(r"\w['’]\w", token) and not _HYPHENATED.fullmatch(token)
        ):
            self._identifier(token)
        else:
            self._plain_words(token, whole)

    def _unspaced(self, run: str) -> None:
        # Its patterns are slow to compile, and most users never need them.
        from .unspaced import unspaced_terms

        is_japanese, is_whole = has_kana(self.text), len(self.typed) == 1
        self.query.terms.extend(
            unspaced_terms(self.corpus, run, is_japanese=is_japanese, is_whole_query=is_whole)
        )

    def _plain_words(self, token: str, whole: list[str]) -> None:
        if token.lower() not in self.filler:
            self.query.identifiers.append(token)
        is_acronym = token.isupper() and len(token) > 1 and not self.text.isupper()
        for word in whole:
            if word not in self.filler or is_acronym:
                self._word(word, LIGHT if word in LIGHT_WORDS else MILD if word in MILD_WORDS else 1.0)
            if is_acronym and word in self.by_word:
                self.by_word[word].is_code = True
        if "-" in token:
            self._phrase(self._respelled(whole))

    def _respelled(self, typed: list[str]) -> list[str]:
        return [(word in self.by_word and self.by_word[word].guess) or word for word in typed]

    def _affixed(self, token: str, word: str) -> None:
        """`--force` is also about forcing, but `C++` and `%s` are nothing without their signs."""
        if len(word) <= 2 and len(_parts(token)) == 1:
            self._literal(token, word)
        else:
            self._identifier(token)
            self._literal(token, word, LITERAL, bonus=True)

    def _literal(self, token: str, word: str, share: float = 1.0, *, bonus: bool = False) -> None:
        if len(self.query.literals) < MAX_LITERALS:
            self.query.terms.append(literal_term(self.corpus, token, word, share, bonus=bonus))

    def _identifier(self, token: str) -> None:
        """`os.path.getSize` asks for three names, and best of all for them in a row."""
        names = [name for name in re.split(r"[./\\:=(),'\"[\]]+", token) if _parts(name)]
        self.query.identifiers.extend(names[-1:])
        for name in names:
            self._name(_parts(name))
        if len(names) > 1:
            self._phrase([part for name in names for part in _parts(name)])

    def _name(self, parts: list[str]) -> None:
        self.query.names.add("".join(parts))
        if len(parts) > 1 and (term := name_term(self.corpus, parts, NAME, bonus=False)).count:
            term.is_code = True
            self.query.terms.append(term)
            self.by_word["".join(parts)] = term
        else:
            for part in parts[:MAX_TERMS]:
                self._word(part, 1.0)
            if len(parts) > 1 and (meant := self._respelled(parts)) != parts:
                self.query.names.add("".join(meant))
                self._phrase(meant)

    def _phrase(self, parts: list[str]) -> None:
        name = "".join(parts)
        if name not in self.by_word and (term := name_term(self.corpus, parts, PHRASE, bonus=True)).count:
            self.query.terms.append(term)
            self.by_word[name] = term
            # Whoever wrote `isinstance` said `instance` too.
            for part in self.by_word.keys() & parts:
                self.by_word[part].words[name] = EXACT
                self.by_word[part].forms += term.forms

    def _word(self, word: str, share: float) -> None:
        if any(term.words.get(word, 0) >= INFLECTED for term in self.query.terms) or word in self.by_word:
            return
        self.query.names.add(word)
        pairs = self._pairs(word)
        term = word_term(self.corpus, word, self.language, share, pairs, is_loose=self.is_sentence)
        if not term.is_known and word not in LIGHT_WORDS:
            # Most queries need no spelling, and rapidfuzz takes longer to import than a search.
            from .spelling import correction, run_together

            slips, meant = correction(self.corpus, word) or (0, "")
            if slips != 1 and len(parts := run_together(self.corpus, word)) > 1:
                self._name(parts)
                return
            if meant:
                term = word_term(self.corpus, meant, self.language, share, pairs, is_loose=self.is_sentence)
                term.guess = meant
                self.query.names.add(meant)
        self.by_word[word] = term
        self.query.terms.append(term)

    def _pairs(self, word: str) -> Entry:
        """What the word means together with those near it, as in `throw away` or `unique id`."""
        found, typed = NO_ENTRY, self.typed[:MAX_TERMS]
        if not self.is_sentence or word not in typed:
            return found
        place = typed.index(word)
        for other in range(max(place - _PAIR_REACH, 0), min(place + _PAIR_REACH + 1, len(typed))):
            is_small = typed[other] in self.filler
            if other != place and abs(other - place) <= (_SMALL_PAIR_REACH if is_small else _PAIR_REACH):
                pair = pair_entry(self._stems[place], self._stems[other], self.language)
                found = found if pair is NO_ENTRY else merged(found, pair)
        return found

    def _neighbours(self) -> None:
        """Words typed apart may be one name in the text: `thread pool executor`, `is instance`."""
        typed = self._respelled([word for word in self.typed[:MAX_TERMS] if word.isascii()])
        spans = [
            typed[start:end]
            for start in range(len(typed))
            for end in range(start + 2, min(start + _LONGEST_NAME, len(typed)) + 1)
        ]
        self.query.names.update(map("".join, spans))
        # In a sentence, `size of` is not `sizeof`.
        telling = [span for span in spans if span == typed or self.filler.isdisjoint(span)]
        # `remove a prefix` may be `removeprefix`.
        telling += map(list, pairwise(word for word in typed if word not in self.filler))
        self.query.names.update(map("".join, telling))
        joined = self.corpus.known(map("".join, telling)) if telling else {}
        for span in telling:
            if span == typed or "".join(span) in joined:
                self._phrase(span)
        for word, following in pairwise(typed):
            if word in KEYWORDS and following in AFTER_KEYWORD:
                self._phrase([word, following])


def read_query(corpus: Corpus, text: str) -> Query:
    return _Reader(corpus, text).read()
