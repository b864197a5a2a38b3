"""Fill a thread's own index, with the output of its runs and with its journal."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from ...hooks.context.history import read_journal
from ...hooks.context.journal import JOURNAL_FILE
from ..tool import Call
from . import store
from .database import reading, writing
from .files import stamp_at
from .places import thread_index
from .store import Document

# For each index, its own stamp and its journal's when it last had nothing to add.
_caught_up: dict[Path, tuple[str, str]] = {}


def index_output(call: Call, outputs: Iterable[tuple[str, str]]) -> None:
    """Store each (label, text), all in one transaction. The caller has masked the secrets."""
    with writing(thread_index(call, create=True), call, durable=False) as db:
        for label, text in outputs:
            store.put(db, Document(label, text, "output"), lambda line: call.check_cancelled())


def _cursor(db: sqlite3.Connection | None) -> str:
    newest = store.select(db, "+kind = 'journal' ORDER BY last DESC LIMIT 1") if db else []
    return newest[0].stamp if newest else ""


def catch_up_with_journal(call: Call) -> None:
    """Index what the hooks have recorded since the last search. They only append, to stay quick."""
    if call.thread is None:
        return
    index = thread_index(call)
    stamps = stamp_at(index), stamp_at(os.path.join(call.thread_path, JOURNAL_FILE))
    if _caught_up.get(index) == stamps:
        return
    with reading(index) as db:
        batch = read_journal(call.thread, _cursor(db))
    if not batch.entries and not batch.restarted:
        _caught_up[index] = stamps
        return
    with writing(thread_index(call, create=True), call, durable=False) as db:
        # Read again under the lock: another call may have caught up, or a purge may have run.
        batch = read_journal(call.thread, _cursor(db))
        if batch.restarted:
            for source in store.select(db, "kind = 'journal'"):
                store.remove(db, source)
        for entry in batch.entries:
            label = f"journal {entry.kind} #{entry.position}"
            store.put(db, Document(label, entry.text, "journal", stamp=batch.cursor, time=entry.time))
