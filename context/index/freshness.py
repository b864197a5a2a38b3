"""Notice indexed files that have changed or gone, so that no reply quotes what is no longer there."""

import os
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path

from ..tool import Call
from . import store
from .files import Skipped, read_file, stamp_at
from .readers import Connection
from .store import Source

# A few files are all checked on each search. For more, checking may take this share of the time that passes,
# which comes to once a second for 10,000. The files behind a reply are always checked.
_SWEEP_SHARE = 0.02
_FEW_FILES = 300
_next_sweep: dict[Path, float] = {}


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


def changed(sources: Iterable[Source]) -> list[str]:
    """The paths of those among the sources that are files, and are not as they were indexed."""
    return [each.origin for each in sources if each.kind == "file" and stamp_at(each.origin) != each.stamp]


def sweep(index: Path, db: Connection | None) -> list[str]:
    """The paths of all changed files in an index, unless it was swept a moment ago."""
    if db is None or time.monotonic() < _next_sweep.get(index, 0):
        return []
    files = db.look_up("SELECT origin, stamp FROM sources WHERE kind = 'file'")
    started = time.monotonic()
    paths = [path for path, known_stamp in files if stamp_at(path) != known_stamp]
    if len(files) > _FEW_FILES:
        _next_sweep[index] = time.monotonic() + (time.monotonic() - started) / _SWEEP_SHARE
    return paths


def update(call: Call, paths: list[str]) -> None:
    with store.editing(call) as db:
        for path in paths:
            call.check_cancelled()
            for source in store.select(db, "kind = 'file' AND origin = ?", path):
                if stamp_at(path) != source.stamp:
                    _reread(db, source)
