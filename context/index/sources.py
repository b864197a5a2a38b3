"""Look at what is stored: one source's text, an index's size and its health."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from ..tool import Call, ToolError
from . import freshness, store
from .database import reading
from .places import indexes
from .store import Source
from .thread import catch_up_with_journal


class Usage(NamedTuple):
    sources: int
    text_bytes: int
    disk_bytes: int


def _matching(call: Call, condition: str, name: str) -> list[tuple[Path, Source]]:
    found = []
    for path in indexes(call):
        with reading(path) as db:
            found += [(path, source) for source in store.select(db, condition, name)] if db else []
    return found


def read_source(call: Call, name: str) -> tuple[str, str]:
    """The label and whole text of the source with this label or URL, or of the only one that contains it."""
    name = store.storable(name)
    catch_up_with_journal(call)
    found = (
        _matching(call, "label = ?", name)[:1]
        or _matching(call, "origin = ?", name)[:1]
        or _matching(call, "instr(lower(label), lower(?))", name)
    )
    if len(found) > 1:
        labels = ", ".join(source.label for _, source in found[:8])
        raise ToolError(f"{len(found)} sources match {name!r}: {labels}. Give one whole label.")
    for path, source in found:
        if stale := freshness.changed([source]):
            freshness.update(call, stale)
        with reading(path) as db:
            if db and (current := store.find(db, source.label)):
                return current.label, "".join(store.texts(db, current))
    raise ToolError(f"No stored source matches {name!r}. Use a label from ctx_search, or index it first.")


def usage(path: Path) -> Usage:
    """What an index holds. A journal's entries are copies, so they do not count as sources."""
    with reading(path) as db:
        if db is None:
            return Usage(0, 0, 0)
        count, size = db.execute(
            "SELECT count(*), total(bytes) FROM sources WHERE kind != 'journal'"
        ).fetchone()
        # Not the file's size, which lags while the newest pages are still in the log.
        (disk,) = db.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()
    return Usage(count, int(size), disk)


def damage(path: Path) -> str | None:
    """What is wrong with an index, or None if it is sound or absent. This reads the whole file."""
    try:
        with reading(path) as db:
            if db is None:
                return None
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
            db.execute("SELECT count(*) FROM vocabulary").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())
