"""Notice indexed files that have changed or gone, so that no reply quotes what is no longer there."""

import os
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path

from ..tool import Call
from . import store
from .database import reading, writing
from .files import Skipped, read_file, stamp
from .places import project_index
from .store import Source

# Looking at every file may take this share of the time that passes. A small project is thus checked before
# each search, and a large one every few seconds. The files in a reply are always checked.
_SWEEP_SHARE = 0.02
_NEGLIGIBLE_S = 0.001
_next_sweep: dict[Path, float] = {}


def _has_changed(path: str, known_stamp: str) -> bool:
    try:
        return stamp(os.stat(path)) != known_stamp
    except OSError:
        return True


def _reread(db: sqlite3.Connection, source: Source) -> None:
    try:
        # A link put in the file's place could lead anywhere, and nobody asked to index that.
        if os.path.realpath(source.origin) != source.origin:
            raise Skipped("link")
        document = read_file(source.origin, source.label)
    except (Skipped, OSError):
        store.remove(db, source)
    else:
        store.put(db, document)


def _update(call: Call, paths: list[str]) -> None:
    with writing(project_index(call), check_cancelled=call.check_cancelled) as db:
        for path in paths:
            call.check_cancelled()
            for source in store.select(db, "kind = 'file' AND origin = ?", path):
                if _has_changed(path, source.stamp):
                    _reread(db, source)


def refresh(call: Call, sources: Iterable[Source]) -> bool:
    """Bring these sources up to date, and say whether any needed it."""
    paths = [each.origin for each in sources if each.kind == "file" and _has_changed(each.origin, each.stamp)]
    if paths:
        _update(call, paths)
    return bool(paths)


def sweep(call: Call) -> None:
    """Bring every indexed file of the project up to date, unless that was checked a moment ago."""
    index = project_index(call)
    if time.monotonic() < _next_sweep.get(index, 0):
        return
    with reading(index) as db:
        started = time.thread_time()
        files = db.execute("SELECT origin, stamp FROM sources WHERE kind = 'file'") if db else ()
        paths = [path for path, known_stamp in files if _has_changed(path, known_stamp)]
        cost = time.thread_time() - started
    _next_sweep[index] = time.monotonic() + (cost / _SWEEP_SHARE if cost > _NEGLIGIBLE_S else 0)
    if paths:
        _update(call, paths)
