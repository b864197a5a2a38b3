"""Keep a few connections open between searches. Opening one, cold, is a quarter of a search.

A kept connection is used only while its file is the one that it opened, untouched. It is closed after a
few idle seconds, so that a purged file's blocks go back to the system.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

IDLE_S = 20.0
# Windows cannot delete an open file, and another server must always be able to purge.
_MOST = 0 if os.name == "nt" else 4
_MEMORY_BYTES = 2_000_000
_ROW_BYTES = 150
# Reading a page again from the system costs less than the first touch of fresh memory to keep it in.
_CACHE_KIB = 256


class Connection(sqlite3.Connection):
    """It remembers look-ups, because the queries of one thread keep coming back to the same words."""

    format = _version = _room = 0

    def begin_reading(self) -> None:
        self.execute("BEGIN")
        (version,) = self.execute("PRAGMA data_version").fetchone()
        if version != self._version or self._room <= 0:
            self._memory: dict[tuple[object, ...], list[Any]] = {}
            self._version, self._room = version, _MEMORY_BYTES
            self.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            (self.format,) = self.execute("PRAGMA user_version").fetchone()

    def look_up(self, query: str, *values: object) -> list[Any]:
        """The rows of a query, none of which is long unless it is the only one."""
        if (rows := self._memory.get((query, *values))) is None:
            rows = self.execute(query, values).fetchall()
            self._room -= _ROW_BYTES * (len(rows) + 3) + (len(str(rows[0][0])) if rows else 0)
            if self._room > 0:
                self._memory[query, *values] = rows
        return rows


_lock = threading.Lock()
# The connection, the state of its file, and when it was last used.
_idle: dict[Path, tuple[Connection, tuple[int, ...], float]] = {}
_closer: threading.Thread | None = None


def _close_when_idle() -> None:
    global _closer
    while True:
        time.sleep(IDLE_S / 4)
        with _lock:
            for path in [path for path, (_, _, used) in _idle.items() if time.monotonic() - used > IDLE_S]:
                _idle.pop(path)[0].close()
            if not _idle:
                _closer = None
                return


def _keep(path: Path, db: Connection, state: tuple[int, ...]) -> bool:
    global _closer
    with _lock:
        if path in _idle or len(_idle) >= _MOST:
            return False
        _idle[path] = db, state, time.monotonic()
        if _closer is None:
            _closer = threading.Thread(target=_close_when_idle, daemon=True)
            _closer.start()
        return True


@contextmanager
def borrowed(path: Path, connect: Callable[[Path], Connection]) -> Iterator[Connection | None]:
    """A connection for this thread alone, or None if there is no such file."""
    with _lock:
        db, known_state, _ = _idle.pop(path, (None, (), 0))
    try:
        status = os.stat(path)
        state: tuple[int, ...] = (status.st_ino, status.st_size, status.st_mtime_ns)
    except FileNotFoundError:
        state = ()
    if db and state != known_state:
        db.close()
        db = None
    if not state:
        yield None
        return
    db = db or connect(path)
    is_kept = False
    try:
        yield db
        db.rollback()
        is_kept = _keep(path, db, state)
    finally:
        if not is_kept:
            db.close()
