"""The SQLite file behind an index: its format, and transactions that wait their turn.

Each call opens a connection of its own. That costs a fraction of a millisecond, and in return a purge may
delete the file while other servers run, and the write-ahead log is gone whenever the index is idle.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..tool import ToolError

FORMAT = 1
# Shorter than Codex's own tool timeout, so that the reason still reaches the model.
WRITE_PATIENCE_S = 280.0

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
    "INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)",
    "CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID",
    "INSERT INTO counters VALUES ('next passage', 1), ('passages', 0)",
    f"PRAGMA user_version = {FORMAT}",
)
_creating = threading.Lock()


class Busy(ToolError):
    """Another process has been writing for longer than the caller would wait."""


def _connect(path: Path) -> sqlite3.Connection:
    # mode=rw, because SQLite would create a missing file readable by everyone.
    with _creating:
        return sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=60, isolation_level=None)


def _has_schema(db: sqlite3.Connection, path: Path) -> bool:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise ToolError(f"{path} was written by a later release (format {version}). Upgrade hookrig.")
    return bool(version)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection | None]:
    """One consistent view of the index, or None where nothing was ever stored."""
    if not path.exists():
        yield None
        return
    with closing(_connect(path)) as db:
        db.execute("BEGIN")
        yield db if _has_schema(db, path) else None


def _take_turn(db: sqlite3.Connection, durable: bool, patience: float, check: Callable[[], None]) -> None:
    # SQLite's own busy timeout cannot be cancelled, and does not cover the switch to WAL.
    db.execute("PRAGMA busy_timeout = 50")
    deadline = time.monotonic() + patience
    while True:
        try:
            db.execute(f"PRAGMA synchronous = {'NORMAL' if durable else 'OFF'}")
            db.execute("PRAGMA page_size = 8192")
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("BEGIN IMMEDIATE")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL):
                raise
        if time.monotonic() > deadline:
            raise Busy("Another process is still writing to this index. Nothing was changed; try again.")
        check()
        time.sleep(0.002)


@contextmanager
def writing(
    path: Path,
    *,
    durable: bool = True,
    patience: float = WRITE_PATIENCE_S,
    check_cancelled: Callable[[], None] = lambda: None,
) -> Iterator[sqlite3.Connection]:
    """One transaction: all of it is stored, or none. Only a `durable` one also survives a power cut."""
    _create(path)
    with closing(_connect(path)) as db:
        _take_turn(db, durable, patience, check_cancelled)
        if not _has_schema(db, path):
            for statement in _SCHEMA:
                db.execute(statement)
        yield db
        db.execute("COMMIT")


def _create(path: Path) -> None:
    # Closing any descriptor of a file drops the whole process's POSIX locks on it. So an existing file is
    # never opened here, and no thread connects to a new one until its creator has closed it.
    with _creating, suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def counter(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute("SELECT value FROM counters WHERE name = ?", (name,)).fetchone()[0])


def count_up(db: sqlite3.Connection, name: str, amount: int) -> None:
    db.execute("UPDATE counters SET value = value + ? WHERE name = ?", (amount, name))
