"""Several indexes read as one, for the length of a search.

A passage is known by a key: its id, plus its index's position times `_SPAN`.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable
from typing import Literal

from . import store
from .database import counter
from .passages import Passage
from .store import Source

_SPAN = 1 << 40
_LAST_CHARACTER = "\U0010ffff"


class Corpus:
    def __init__(self, indexes: list[sqlite3.Connection]) -> None:
        self._indexes = {position * _SPAN: db for position, db in enumerate(indexes)}
        self._vocabulary: dict[str, dict[str, int]] = {}
        self.size = sum(counter(db, "passages") for db in indexes)
        # None while every passage may be returned.
        self.allowed: set[int] | None = None

    def _keys(self, column: str, rest: str, *values: object) -> set[int]:
        # One string of ids crosses into Python several times faster than a row for each.
        keys: set[int] = set()
        for base, db in self._indexes.items():
            (ids,) = db.execute(f"SELECT group_concat({column} + {base}) FROM {rest}", values).fetchone()
            keys.update(json.loads(f"[{ids or ''}]"))
        return keys

    def _narrow(self, keys: set[int]) -> None:
        self.allowed = keys if self.allowed is None else self.allowed & keys

    def keep_sources(self, wanted: Callable[[Source], bool]) -> int:
        """Return passages only from the wanted sources, and say how many of those there are."""
        spans = [
            range(base + source.first, base + source.last + 1)
            for base, db in self._indexes.items()
            for source in store.select(db)
            if wanted(source)
        ]
        self._narrow(set().union(*spans))
        return len(spans)

    def keep_content(self, content: int) -> None:
        self._narrow(self._keys("id", "passages WHERE content & ?", content))

    def holding(self, phrases: Iterable[str], column: Literal["title", "body"]) -> set[int]:
        """The passages with any of these words, or runs of words. A final `*` stands for any ending."""
        match = " OR ".join(map(_quoted, phrases))
        return self._keys("rowid", "words WHERE words MATCH ?", f"{column}: ({match})") if match else set()

    def has(self, phrase: str) -> bool:
        query = "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1"
        return any(db.execute(query, (_quoted(phrase),)).fetchone() for db in self._indexes.values())

    def containing(self, literal: str, word: str = "") -> set[int]:
        """The passages with this exact text. A `word` that they must hold saves reading all the others."""
        pattern = "*" + re.sub(r"[*?\[]", r"[\g<0>]", literal) + "*"
        if not word:
            return self._keys("id", "passages WHERE text GLOB ?", pattern)
        rest = "passages WHERE id IN (SELECT rowid FROM words WHERE words MATCH ?) AND text GLOB ?"
        return self._keys("id", rest, _quoted(word), pattern)

    def _counts(self, condition: str, *values: str) -> dict[str, int]:
        counts: dict[str, int] = {}
        for db in self._indexes.values():
            for word, count in db.execute(f"SELECT term, doc FROM vocabulary WHERE {condition}", values):
                counts[word] = counts.get(word, 0) + count
        return counts

    def words_starting(self, prefix: str) -> dict[str, int]:
        """The indexed words with this start, and the number of passages that hold each."""
        for shorter in self._vocabulary.keys() & {prefix[:end] for end in range(len(prefix))}:
            return {
                word: count for word, count in self._vocabulary[shorter].items() if word.startswith(prefix)
            }
        if prefix not in self._vocabulary:
            self._vocabulary[prefix] = self._counts("term BETWEEN ? AND ?", prefix, prefix + _LAST_CHARACTER)
        return self._vocabulary[prefix]

    def known(self, words: Iterable[str]) -> dict[str, int]:
        """Those of the words that are indexed, and the number of passages that hold each."""
        return self._counts("term IN (SELECT value FROM json_each(?))", json.dumps(list(words)))

    def passages(self, keys: list[int]) -> dict[int, Passage]:
        query = "SELECT * FROM passages WHERE id IN (SELECT value FROM json_each(?))"
        return {
            base + row[0]: Passage(*row[1:])
            for base, db in self._indexes.items()
            for row in db.execute(query, (json.dumps([key - base for key in keys]),))
        }

    def source_of(self, key: int) -> Source:
        number = key % _SPAN
        return store.select(
            self._indexes[key - number], "last >= ? AND last >= first ORDER BY last LIMIT 1", number
        )[0]


def _quoted(phrase: str) -> str:
    """Inside quotes nothing is FTS5 syntax."""
    return '"{}"{}'.format(phrase.removesuffix("*").replace('"', '""'), "*" * phrase.endswith("*"))
