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

IDLE_S = 20.0
# Windows cannot delete an open file, and another server must always be able to purge.
_MOST = 0 if os.name == "nt" else 4

_lock = threading.Lock()
# The connection, the state of its file, and when it was last used.
_idle: dict[Path, tuple[sqlite3.Connection, tuple[int, ...], float]] = {}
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


def _keep(path: Path, db: sqlite3.Connection, state: tuple[int, ...]) -> bool:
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
def borrowed(
    path: Path, connect: Callable[[Path], sqlite3.Connection]
) -> Iterator[sqlite3.Connection | None]:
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
