"""What a tool function receives, and how it refuses.

A tool is `function(arguments, call) -> str`. It runs in a thread of its own, beside other calls.
"""

import operator
import os
import threading
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

from ..hooks.context import data
from ..hooks.rollouts import Rollout


class ToolError(Exception):
    """A failure or refusal whose message is the whole reply: what failed, and what to do next."""


class Cancelled(Exception):
    """The client withdrew the call, so nobody waits for its reply."""


def require_data_root() -> str:
    try:
        return data.data_root()
    except ValueError as error:
        raise ToolError(f"{error}.") from None


@lru_cache(64)
def _path_under(root: str, locate: Callable[[str], str], name: str) -> str:
    """Working these out anew would be a tenth of a small call. `root` keeps those of two roots apart."""
    return locate(name)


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
        after_reply: Callable[[Callable[[], None]], object] = operator.call,
    ) -> None:
        self.project = project
        self.thread = thread
        self.progress = progress
        self.cancelled = cancelled or threading.Event()
        # Takes work that the reply need not wait for. A command does it at once.
        self.after_reply = after_reply
        # The output that this call took in, of which the model sees only the reply.
        self.bytes_handled = 0

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    @cached_property
    def data_root(self) -> str:
        return require_data_root()

    @property
    def project_path(self) -> str:
        """The folder of the project's data, which may not exist."""
        return _path_under(self.data_root, data.project_path, os.path.realpath(self.project))

    @property
    def thread_path(self) -> str:
        """The thread's folder, which may not exist."""
        assert self.thread
        return _path_under(self.data_root, data.thread_path, self.thread)

    def thread_folder(self) -> str:
        """Create the thread's folder if need be, and mark the thread as active."""
        assert self.thread
        return data.thread_folder(Rollout("", self.thread, str(self.project)))

    def resolve(self, path: str) -> Path:
        """The place that a `path` or `cwd` argument names. A relative one starts at the project."""
        return self.project / os.path.expanduser(path)
