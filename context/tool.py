"""What a tool function receives, and how it refuses.

A tool is `function(arguments, call) -> str`. It runs in a thread of its own, beside other calls.
"""

import threading
from collections.abc import Callable
from pathlib import Path


class ToolError(Exception):
    """A failure or refusal whose message is the whole reply: what failed, and what to do next."""


class Cancelled(Exception):
    """The client withdrew the call, so nobody waits for its reply."""


def _ignore_progress(done: float, total: float | None, message: str) -> None:
    pass


class Call:
    """One verified request. `thread` is None only for a command typed outside any thread."""

    def __init__(
        self,
        project: Path,
        thread: str | None = None,
        progress: Callable[[float, float | None, str], None] = _ignore_progress,
        cancelled: threading.Event | None = None,
    ) -> None:
        self.project = project
        self.thread = thread
        self.progress = progress
        self.cancelled = cancelled or threading.Event()

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def resolve(self, path: str) -> Path:
        """The place that a `path` or `cwd` argument names. A relative one starts at the project."""
        return self.project / Path(path).expanduser()
