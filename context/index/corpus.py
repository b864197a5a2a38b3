"""A project's and a thread's index, read as one, for the length of a search.

A passage is known by a key: its id, plus `THREAD` if it is the thread's.
"""

from array import array
from bisect import bisect, bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

import msgspec

from . import store
from .language import ENGLISH, english_forms, stems
from .passages import CODE, Passage
from .readers import Connection
from .store import Source
from .word_lists import ID, Family
from .words import TITLE_MARK

THREAD = 1 << 31
# In keys.
BLOCK = 1024
_BLOCKS = f"""WITH RECURSIVE found(block) AS (SELECT -1 UNION ALL
        SELECT (SELECT min(id) FROM passages WHERE id >= (block + 1) * {BLOCK}) / {BLOCK}
        FROM found WHERE block NOT NULL)
    SELECT block FROM found WHERE block >= 0"""
_LAST_CHARACTER = "\U0010ffff"
_LONGEST_BARE_WORD = 8
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_decode_keys = msgspec.json.Decoder(list[int]).decode


def _as_list(values: Iterable[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


def _quoted(phrase: str) -> str:
    """Inside quotes nothing is FTS5 syntax."""
    return '"{}"{}'.format(phrase.removesuffix("*").replace('"', '""'), "*" * phrase.endswith("*"))


def _any_of(phrases: Iterable[str], in_title: bool) -> str:
    if in_title:
        phrases = (TITLE_MARK + phrase.replace(" ", f" {TITLE_MARK}") for phrase in phrases)
    return " OR ".join(map(_quoted, phrases))


def _keys_in(db: Connection, base: int, column: str, rest: str, *values: object) -> list[int]:
    # One string of ids crosses into Python several times faster than a row for each.
    ((numbers,),) = db.look_up(f"SELECT group_concat({column} + {base}) FROM {rest}", *values)
    return sorted(_decode_keys(f"[{numbers or ''}]"))


def _counters(db: Connection | None) -> dict[str, int]:
    return dict(db.look_up("SELECT name, value FROM counters")) if db else {}


class Corpus:
    def __init__(
        self,
        project: Connection | None,
        thread: Connection | None,
        check_cancelled: Callable[[], None] = lambda: None,
    ) -> None:
        self._check_cancelled = check_cancelled
        self._indexes = {base: db for base, db in ((0, project), (THREAD, thread)) if db}
        self._vocabulary: dict[str, dict[str, int]] = {}
        self._sources: dict[range, Source] = {}
        counters = _counters(project)
        self.size = counters.get("passages", 0) + _counters(thread).get("passages", 0)
        self._listed = counters.get("listed", 0)
        # The indexes with passages that the lists do not cover, and the first id of those.
        self._unlisted = {THREAD: 0} if thread else {}
        if project and self._listed < counters["next passage"]:
            self._unlisted = {0: self._listed} | self._unlisted
        self._gaps = project.look_up("SELECT * FROM gaps") if project and self._listed else []
        # None while every passage may be returned.
        self.allowed: set[int] | None = None

    @property
    def has_lists(self) -> bool:
        return bool(self._listed)

    def _keys(self, column: str, rest: str, *values: object) -> list[int]:
        self._check_cancelled()
        keys: list[int] = []
        for base, db in self._indexes.items():
            keys += _keys_in(db, base, column, rest, *values)
        return keys

    def blocks(self) -> list[int]:
        """The blocks of keys that hold a passage, in order. Removed passages leave their keys unused."""
        indexes = self._indexes.items()
        return [base // BLOCK + block for base, db in indexes for (block,) in db.look_up(_BLOCKS)]

    def _narrow(self, keys: Iterable[int]) -> None:
        self.allowed = set(keys) if self.allowed is None else self.allowed.intersection(keys)

    def keep_sources(self, part: str) -> int:
        """Return passages only from the sources with this in their label, in any case, and count those."""
        part = part.casefold()
        # A path or URL finds its source too, from its start: a bare word would find a whole folder's files.
        may_be_path = len(part) > _LONGEST_BARE_WORD
        spans = [
            range(base + first, base + last + 1)
            for base, db in self._indexes.items()
            for label, origin, first, last in db.execute("SELECT label, origin, first, last FROM sources")
            if part in label.casefold() or (may_be_path and origin.casefold().startswith(part))
        ]
        self._narrow(chain.from_iterable(spans))
        return len(spans)

    def keep_labels(self, labels: Iterable[str]) -> None:
        joined = f"sources JOIN passages ON id BETWEEN first AND last WHERE label {_IN_LIST}"
        self._narrow(self._keys("id", joined, _as_list(labels)))

    def keep_content(self, content: int) -> None:
        self._narrow(self._keys("id", "passages WHERE content & ?", content))

    def family(self, word: str) -> Family | None:
        """The lists of the project's index for an English word, if it has any."""
        if not self._listed:
            return None
        query = "SELECT forms, in_title, in_text FROM word_lists WHERE stem = ?"
        row = self._indexes[0].execute(query, stems([word], ENGLISH)).fetchone()
        if not row:
            return None
        forms = row[0].split()
        if self._unlisted:
            forms = list(dict.fromkeys([*forms, *english_forms(word)]))
        return Family(tuple(forms), *row[1:])

    def _holding_family(self, family: Family, in_title: bool) -> Sequence[int]:
        keys = array(ID, family.in_title if in_title else family.in_text)
        for first, last in self._gaps:
            del keys[bisect_left(keys, first) : bisect(keys, last)]
        for base, first in self._unlisted.items():
            later = "words WHERE words MATCH ? AND rowid >= ?", _any_of(family.forms, in_title), first
            keys.extend(_keys_in(self._indexes[base], base, "rowid", *later))
        return keys

    def holding(self, wanted: Collection[str | Family], *, in_title: bool = False) -> Sequence[int]:
        """The passages with any of these words, or runs of words, in order. A final `*` is any ending."""
        lists = [self._holding_family(each, in_title) for each in wanted if isinstance(each, Family)]
        if phrases := [each for each in wanted if isinstance(each, str)]:
            lists.append(self._keys("rowid", "words WHERE words MATCH ?", _any_of(phrases, in_title)))
        return lists[0] if len(lists) == 1 else sorted(set().union(*lists))

    def has(self, phrase: str) -> bool:
        query = "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1"
        return any(db.execute(query, (_quoted(phrase),)).fetchone() for db in self._indexes.values())

    def containing(self, literal: str, word: str = "") -> list[int]:
        """The passages with this text, in any case. A `word` that they must hold saves reading the others."""
        if not word:
            # GLOB is the quicker, unless it has wildcards to escape.
            if set(literal).isdisjoint("*?["):
                return self._keys("id", "passages WHERE text GLOB ?", f"*{literal}*")
            return self._keys("id", "passages WHERE instr(text, ?)", literal)
        holders = "id IN (SELECT rowid FROM words WHERE words MATCH ?)"
        return self._keys(
            "id", f"passages WHERE {holders} AND instr(lower(text), lower(?))", _quoted(word), literal
        )

    def _counts(self, condition: str, *values: str) -> dict[str, int]:
        counts: dict[str, int] = {}
        for db in self._indexes.values():
            more = dict(db.look_up(f"SELECT term, doc FROM vocabulary WHERE {condition}", *values))
            shared = {word: counts[word] + more[word] for word in counts.keys() & more.keys()}
            counts = counts | more | shared if counts else more
        return counts

    def words_starting(self, prefix: str) -> dict[str, int]:
        """The indexed words with this start, and the number of passages that hold each."""
        for known, counts in self._vocabulary.items():
            if prefix.startswith(known):
                return {word: count for word, count in counts.items() if word.startswith(prefix)}
        self._vocabulary[prefix] = self._counts("term BETWEEN ? AND ?", prefix, prefix + _LAST_CHARACTER)
        return self._vocabulary[prefix]

    def known(self, words: Iterable[str]) -> dict[str, int]:
        """Those of the words that are indexed, and the number of passages that hold each."""
        return self._counts(f"term {_IN_LIST}", _as_list(words))

    def passages(self, keys: list[int]) -> list[Passage]:
        found: dict[int, Passage] = {}
        for base, db in self._indexes.items():
            if numbers := [key - base for key in keys if base <= key < base + THREAD]:
                query = f"SELECT id, line, content, opens, title, text FROM passages WHERE id {_IN_LIST}"
                found |= {
                    base + row[0]: Passage._make(row[1:]) for row in db.execute(query, (_as_list(numbers),))
                }
        return [found[key] for key in keys]

    def code(self, keys: Sequence[int], most: int) -> Iterator[tuple[int, str]]:
        """Of the first `most` keys that may be returned, the project's code, with its text."""
        wanted = islice((key for key in keys if self.allowed is None or key in self.allowed), most)
        query = f"SELECT id, text FROM passages WHERE id {_IN_LIST} AND content = {CODE}"
        return self._indexes[0].execute(query, (_as_list(wanted),)) if 0 in self._indexes else iter(())

    def sources_read(self) -> list[Source]:
        return list(self._sources.values())

    def source_of(self, key: int) -> Source:
        for span, source in self._sources.items():
            if key in span:
                return source
        number = key % THREAD
        base = key - number
        (source,) = store.select(
            self._indexes[base], "last >= ? AND last >= first ORDER BY last LIMIT 1", number
        )
        self._sources[range(base + source.first, base + source.last + 1)] = source
        return source
