"""Give a fork, or a thread whose last turns were reverted, the history that Codex gives it."""

from ..rollouts import Rollout
from .data import thread_path
from .journal import Journal, parse_event


def inherit(journal: Journal, rollout: Rollout) -> None:
    """The events are copied, so that neither thread sees what the other does afterwards."""
    is_fork = not journal.digest.rollout
    source = Journal(thread_path(rollout.forked_from)) if is_fork and rollout.forked_from else journal
    if not source.digest.size:
        return
    with open(source.path, "rb") as file:
        header = file.readline()
        lines = file.read(max(0, source.digest.size - len(header)))
    file_id, offset = rollout.base or ("", 0)
    if file_id == source.digest.rollout and offset >= source.digest.rollout_offset:
        journal.replace(lines, source.digest)
    else:
        journal.replace(_lines_up_to(lines, file_id, offset))


def _lines_up_to(lines: bytes, file_id: str, offset: int) -> bytes:
    current, position, end = "", 0, 0
    for line in lines.splitlines(keepends=True):
        position += len(line)
        event = parse_event(line) or {}
        if event.get("kind") == "rollout":
            current = event["file"]
        if current == file_id and event.get("at", offset + 1) <= offset:
            end = position
    return lines[:end]
