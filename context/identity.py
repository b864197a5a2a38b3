"""Which thread and project a call belongs to."""

import os
import time
from pathlib import Path
from typing import Any

from ..hooks.rollouts import Rollout, RolloutError, find_rollout, verify_rollout
from .tool import ToolError

# A folder that changed this recently may change again without a new timestamp.
SETTLED_NS = 50_000_000

Stamps = dict[str, int]


class Identity:
    """`project` stands in for clients that send no thread id. Their thread lasts as long as the server."""

    def __init__(self, project: str | None) -> None:
        # Codex starts a server in its thread's folder. That decides which runtimes are offered, and no more.
        self.folder = Path(project or ".").absolute()
        self._stand_in = None
        if project is not None:
            import uuid

            self._stand_in = Path(project), str(uuid.uuid4())
        self._found: dict[str, tuple[Rollout, Stamps]] = {}

    def of(self, meta: dict[str, Any]) -> tuple[Path, str]:
        if "threadId" not in meta:
            if self._stand_in:
                return self._stand_in
            raise ToolError(
                "`_meta.threadId` is missing, so the project is unknown. Codex sends it with every call; "
                "for another MCP client, start the server as `context-mode --project DIR`."
            )
        try:
            rollout = self._verify(meta["threadId"])
        except RolloutError as error:
            raise ToolError(f"`_meta.threadId` could not be verified: {error}.") from error
        return Path(rollout.project), rollout.thread_id

    def _verify(self, thread: object) -> Rollout:
        """Search all rollouts only when one of their folders has changed since the last search."""
        known = self._found.get(thread) if isinstance(thread, str) else None
        if known and all(_stamp(folder) == stamp for folder, stamp in known[1].items()):
            return known[0] if _starts_as_before(known[0]) else verify_rollout(known[0].path, thread)
        started = time.time_ns()
        folders: list[str] = []
        rollout = find_rollout(thread, folders)
        stamps = {folder: _stamp(folder) for folder in folders}
        if max(stamps.values()) < started - SETTLED_NS:
            self._found[rollout.thread_id] = rollout, stamps
        return rollout


def _starts_as_before(rollout: Rollout) -> bool:
    """The same bytes prove the same, and comparing them takes a tenth of the time of parsing them."""
    line = rollout.first_line
    try:
        with open(rollout.path, "rb", buffering=0) as file:
            return line.endswith(b"\n") and file.read(len(line)) == line
    except OSError:
        return False


def _stamp(folder: str) -> int:
    try:
        status = os.stat(folder)
    except OSError:
        return 0
    return max(status.st_mtime_ns, status.st_ctime_ns)
