"""A thread's journal: one JSON event a line, only ever appended to."""

import json

from ..replies import Payload

Event = Payload

JOURNAL_FILE = "journal.jsonl"


def parse_event(line: bytes) -> Event | None:
    """None for a line that a kill or a full disk cut short."""
    try:
        event = json.loads(line)
    except ValueError:
        return None
    return event if isinstance(event, dict) else None
