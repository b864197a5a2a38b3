"""Read a thread's journal from outside the hooks, for search."""

import os
from typing import NamedTuple

from .data import thread_path
from .journal import JOURNAL_FILE, parse_event


class Entry(NamedTuple):
    # The entry's place in the journal: unique, and rising with time.
    position: int
    # Seconds since the epoch.
    time: float
    # prompt, conclusion, command, patch, tool, commit or compaction.
    kind: str
    # Secrets are already masked.
    text: str


class Batch(NamedTuple):
    entries: list[Entry]
    # Pass this to the next call to get only what is new.
    cursor: str
    # The journal was purged since the last call: drop whatever came from it before adding `entries`.
    restarted: bool


def read_journal(thread_id: str, cursor: str = "") -> Batch:
    """The entries that were added after `cursor`. This takes no lock and creates nothing."""
    known, _, offset = cursor.partition(":")
    try:
        with open(os.path.join(thread_path(thread_id), JOURNAL_FILE), "rb") as file:
            header = file.readline()
            identity = str((parse_event(header) or {}).get("journal", "damaged"))
            if not header.endswith(b"\n"):
                return Batch([], "", restarted=bool(known))
            if identity == known:
                file.seek(int(offset))
            position = file.tell()
            lines = file.readlines()
    except FileNotFoundError:
        return Batch([], "", restarted=bool(known))
    entries = []
    for line in lines:
        if not line.endswith(b"\n"):
            break
        if (event := parse_event(line)) and "text" in event:
            entries.append(Entry(position, event["time"], event["kind"], event["text"]))
        position += len(line)
    return Batch(entries, f"{identity}:{position}", restarted=bool(known) and identity != known)
