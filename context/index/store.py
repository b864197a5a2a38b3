"""Put sources into an index, take them out and read them back."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Literal, NamedTuple

from ...hooks.context.excerpts import clip
from ..budget import counted
from ..patterns import lazy
from ..tool import Call
from . import word_lists
from .database import count_up, counter, writing
from .passages import TITLE_SEPARATOR, split
from .places import project_index
from .words import indexable, marked

Kind = Literal["text", "file", "page", "output", "journal"]
Outcome = Literal["added", "updated", "unchanged"]

_BATCH = 400
_ADD_WORDS = "INSERT INTO words (rowid, body) VALUES (?, ?)"
_FORGET_WORDS = "INSERT INTO words (words, rowid, body) VALUES ('delete', ?, ?)"
_SUFFIXES = lazy(r"(\.[A-Za-z]{1,4}){1,2}$")


class Document(NamedTuple):
    """A text to store. `origin` is its path or URL, and `stamp` tells cheaply whether that has changed."""

    label: str
    text: str
    kind: Kind = "text"
    origin: str = ""
    stamp: str = ""
    time: float | None = None


class Source(NamedTuple):
    """A stored text, made of the passages `first` to `last`."""

    label: str
    kind: Kind
    origin: str
    stamp: str
    digest: str
    time: float
    bytes: int
    lines: int
    first: int
    last: int


@contextmanager
def editing(call: Call) -> Iterator[sqlite3.Connection]:
    """One transaction on the project's index."""
    with writing(project_index(call, create=True), call) as db:
        yield db
        word_lists.refresh(db, call.check_cancelled)


def select(db: sqlite3.Connection, condition: str = "1", *values: object) -> list[Source]:
    return [Source(*row) for row in db.execute(f"SELECT * FROM sources WHERE {condition}", values)]


def find(db: sqlite3.Connection, label: str) -> Source | None:
    return next(iter(select(db, "label = ?", label)), None)


def described(source: Source) -> str:
    return f'"{clip(source.label, 300)}", {counted(source.lines, "line")}, {counted(source.bytes, "byte")}'


def texts(db: sqlite3.Connection, source: Source) -> Iterator[str]:
    """A source's text, piece by piece."""
    query = "SELECT text FROM passages WHERE id BETWEEN ? AND ?"
    return (text for (text,) in db.execute(query, (source.first, source.last)))


def storable(text: str) -> str:
    """The text without lone surrogates, which JSON and file names can carry and UTF-8 cannot."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()
    return text


def topic(label: str) -> str:
    """The part of a label that says what the source is about: `email/utils` for `lib/email/utils.py`."""
    return _SUFFIXES.sub("", "/".join(label.split("/")[-2:]))


def _word_rows(label: str, rows: list[tuple[int, str, str]]) -> list[tuple[int, bytearray]]:
    """From each passage's id, title and text, its id and its words."""
    numbers, titles, texts = zip(*rows, strict=True)
    about = topic(label)
    paths = [(about, *title.split(TITLE_SEPARATOR)) for title in titles]
    # Most of a title is the sections around it, which its neighbours share.
    names = set().union(*paths)
    words_of = dict(zip(names, marked(names), strict=True)).__getitem__
    # sqlite3 binds a bytearray at once, but first looks for an adapter for bytes, as it does for a bool.
    join = bytearray().join
    return [
        (number, join([body, *map(words_of, path)]))
        for number, body, path in zip(numbers, indexable(texts), paths, strict=True)
    ]


def _present_words(db: sqlite3.Connection, statement: str, source: Source) -> None:
    rows = db.execute(
        "SELECT id, title, text FROM passages WHERE id BETWEEN ? AND ?", (source.first, source.last)
    )
    while batch := rows.fetchmany(_BATCH):
        db.executemany(statement, _word_rows(source.label, batch))


def remove(db: sqlite3.Connection, source: Source) -> None:
    span = (source.first, source.last)
    size = source.last - source.first + 1
    db.execute("DELETE FROM sources WHERE label = ?", (source.label,))
    # Forgetting words takes as much time and disk as adding them, so present whichever are fewer.
    if 2 * size > counter(db, "passages"):
        db.execute("INSERT INTO words (words) VALUES ('delete-all')")
        for other in select(db, "1 ORDER BY last"):
            _present_words(db, _ADD_WORDS, other)
    else:
        _present_words(db, _FORGET_WORDS, source)
    db.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", span)
    count_up(db, "passages", -size)
    if source.first < counter(db, "listed"):
        db.execute("INSERT INTO gaps VALUES (?, ?)", span)


def _add_passages(
    db: sqlite3.Connection, document: Document, advance: Callable[[int], None]
) -> tuple[int, int]:
    first = number = counter(db, "next passage")
    passages = split(document.text, document.origin if document.kind == "file" else document.label)
    while batch := [
        (index, line, content, int(opens), title, text)
        for index, (line, content, opens, title, text) in enumerate(islice(passages, _BATCH), number)
    ]:
        db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", batch)
        rows = _word_rows(document.label, [(row[0], row[4], row[5]) for row in batch])
        db.executemany(_ADD_WORDS, rows)
        number += len(batch)
        advance(batch[-1][1])
    count_up(db, "next passage", number - first)
    count_up(db, "passages", number - first)
    return first, number - 1


def _normalised(text: str) -> str:
    # Looking for one character is far quicker than replacing two.
    return (text.replace("\r\n", "\n") if "\r" in text else text).replace("\0", " ")


def put(
    db: sqlite3.Connection, document: Document, advance: Callable[[int], None] = lambda line: None
) -> tuple[Outcome, Source]:
    """Store a document in place of any other under its label. `advance` hears of each line reached."""
    label, text = storable(document.label), _normalised(document.text)
    try:
        data = text.encode()
    except UnicodeEncodeError:
        text = storable(text)
        data = text.encode()
    digest = hashlib.sha256(data).hexdigest()[:32]
    old = find(db, label)
    outcome: Outcome
    if old and old.digest == digest:
        outcome, first, last = "unchanged", old.first, old.last
    else:
        outcome = "updated" if old else "added"
        if old:
            remove(db, old)
        first, last = _add_passages(db, document._replace(label=label, text=text), advance)
    lines = data.count(b"\n") + (bool(data) and not data.endswith(b"\n"))
    stored = time.time() if document.time is None else document.time
    source = Source(
        label, document.kind, document.origin, document.stamp, digest, stored, len(data), lines, first, last
    )
    db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", source)
    return outcome, source
