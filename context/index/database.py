"""The SQLite file behind an index: its format, and transactions that wait their turn."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from ..tool import Call, ToolError
from .readers import Connection, borrowed

FORMAT = 1
# Shorter than Codex's own tool timeout, so that the reason still reaches the model.
WRITE_PATIENCE_S = 280.0
_LARGE_LOG_BYTES = 256 * 1024

# The passages of a source are a partition of its text and have consecutive ids, first to last.
_SCHEMA = (
    """CREATE TABLE sources (
        label TEXT PRIMARY KEY, kind TEXT NOT NULL, origin TEXT NOT NULL, stamp TEXT NOT NULL,
        digest TEXT NOT NULL, time REAL NOT NULL, bytes INTEGER NOT NULL, lines INTEGER NOT NULL,
        first INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID""",
    "CREATE INDEX sources_by_last ON sources (last, first)",
    "CREATE INDEX sources_by_origin ON sources (kind, origin, stamp)",
    """CREATE TABLE passages (
        id INTEGER PRIMARY KEY, line INTEGER NOT NULL, content INTEGER NOT NULL, opens INTEGER NOT NULL,
        title TEXT NOT NULL, text TEXT NOT NULL)""",
    "CREATE VIRTUAL TABLE words USING fts5 (body, content='', columnsize=0, tokenize='ascii')",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, 'row')",
    # Fewer, larger segments: less merging while writing, and fewer seeks for each word of a query.
    "INSERT INTO words (words, rank) VALUES ('hashsize', 4000000)",
    "CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID",
    "INSERT INTO counters VALUES ('next passage', 1), ('passages', 0), ('listed', 0)",
    """CREATE TABLE word_lists (
        stem TEXT PRIMARY KEY, forms TEXT NOT NULL, in_title BLOB NOT NULL, in_text BLOB NOT NULL)""",
    "CREATE TABLE gaps (first INTEGER NOT NULL, last INTEGER NOT NULL)",
    f"PRAGMA user_version = {FORMAT}",
)
_creating = threading.Lock()


def _connect(path: Path) -> Connection:
    # SQLite takes a network share only as a path, not as the URI's host.
    uri = path.as_uri()
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////", 1)
    with _creating:
        # mode=rw, because SQLite would create a missing file readable by everyone.
        return sqlite3.connect(
            f"{uri}?mode=rw",
            uri=True,
            timeout=60,
            isolation_level=None,
            check_same_thread=False,
            factory=Connection,
        )


def _has_schema(version: int, path: Path) -> bool:
    if version > FORMAT:
        raise ToolError(f"{path} was written by a later release (format {version}). Upgrade hookrig.")
    return bool(version)


@contextmanager
def reading(path: Path) -> Iterator[Connection | None]:
    """One consistent view of the index, or None where nothing was ever stored."""
    with borrowed(path, _connect) as db:
        if db:
            db.begin_reading()
        yield db if db and _has_schema(db.format, path) else None


def _take_turn(db: sqlite3.Connection, durable: bool, check: Callable[[], None]) -> None:
    # SQLite's own busy timeout cannot be cancelled, and does not cover the switch to WAL.
    db.executescript("PRAGMA busy_timeout = 50; PRAGMA wal_autocheckpoint = 0")
    deadline = time.monotonic() + WRITE_PATIENCE_S
    while True:
        try:
            # Setting up an empty file is not worth a wait for the disk.
            db.executescript("PRAGMA synchronous = OFF; PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
            if durable:
                db.execute("PRAGMA synchronous = FULL")
            db.execute("BEGIN IMMEDIATE")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL):
                raise
        if time.monotonic() > deadline:
            raise ToolError("Another process is still writing to this index. Nothing was changed; try again.")
        check()
        time.sleep(0.002)


@contextmanager
def writing(path: Path, call: Call, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
    """One transaction: all of it is stored, or none. Only a `durable` one also survives a power cut."""
    _create(path)
    with ExitStack() as cleanup:
        db = cleanup.enter_context(closing(_connect(path)))
        _take_turn(db, durable, call.check_cancelled)
        if not _has_schema(db.execute("PRAGMA user_version").fetchone()[0], path):
            for statement in _SCHEMA:
                db.execute(statement)
        yield db
        db.execute("COMMIT")
        if not _has_large_log(path):
            return
        cleanup.pop_all()
    # On Windows the open file would make a purge fail. Without a wait for the disk, there is little to gain.
    if durable and os.name != "nt":
        call.after_reply(partial(_empty_log_and_close, db))
    else:
        _empty_log_and_close(db)


def _has_large_log(path: Path) -> bool:
    try:
        return os.path.getsize(f"{path}-wal") > _LARGE_LOG_BYTES
    except OSError:
        return False


def _empty_log_and_close(db: sqlite3.Connection) -> None:
    """While any reader stays connected, the write-ahead log would keep the size of the largest write."""
    # The transaction is safe in the log, so a failure here must not be reported as its own.
    with closing(db), suppress(sqlite3.DatabaseError):
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _create(path: Path) -> None:
    if path.exists():
        return
    leftovers = [log for log in (f"{path}-wal", f"{path}-shm") if os.path.exists(log)]
    # Closing any descriptor of a file drops the whole process's POSIX locks on it. So no thread connects to
    # a new file until its creator has closed it.
    with _creating, suppress(FileExistsError, FileNotFoundError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        # Somebody deleted the index by hand, and another server may still be holding its logs.
        for log in leftovers:
            os.unlink(log)


def counter(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute("SELECT value FROM counters WHERE name = ?", (name,)).fetchone()[0])


def count_up(db: sqlite3.Connection, name: str, amount: int) -> None:
    db.execute("UPDATE counters SET value = value + ? WHERE name = ?", (amount, name))
