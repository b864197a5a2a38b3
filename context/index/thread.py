"""Fill a thread's own index, with the output of its runs and with its journal."""

import sqlite3
from collections.abc import Iterable

from ...hooks.context.history import read_journal
from ..tool import Call
from . import store
from .database import reading, writing
from .places import thread_index
from .store import Document


def index_output(call: Call, outputs: Iterable[tuple[str, str]]) -> None:
    """Store each (label, text), all in one transaction. The caller has masked the secrets."""
    with writing(thread_index(call, create=True), durable=False, check_cancelled=call.check_cancelled) as db:
        for label, text in outputs:
            store.put(db, Document(label, text, "output"), lambda line: call.check_cancelled())


def _cursor(db: sqlite3.Connection | None) -> str:
    newest = store.select(db, "+kind = 'journal' ORDER BY last DESC LIMIT 1") if db else []
    return newest[0].stamp if newest else ""


def catch_up_with_journal(call: Call) -> None:
    """Index what the hooks have recorded since the last search. They only append, to stay quick."""
    if call.thread is None:
        return
    with reading(thread_index(call)) as db:
        batch = read_journal(call.thread, _cursor(db))
    if not batch.entries and not batch.restarted:
        return
    with writing(thread_index(call, create=True), durable=False, check_cancelled=call.check_cancelled) as db:
        # Read again under the lock: another call may have caught up, or a purge may have run.
        batch = read_journal(call.thread, _cursor(db))
        if batch.restarted:
            for source in store.select(db, "kind = 'journal'"):
                store.remove(db, source)
        for entry in batch.entries:
            label = f"journal {entry.kind} #{entry.position}"
            store.put(db, Document(label, entry.text, "journal", stamp=batch.cursor, time=entry.time))
