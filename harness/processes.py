"""End processes that the harness started."""

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil


def kill_tree(pid: int) -> None:
    """Kill a process of ours and everything that descends from it."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def kill_group(leader: int) -> None:
    """Kill a hook as Codex does: no SIGTERM first, and on POSIX children that called setsid survive."""
    if sys.platform == "win32":
        kill_tree(leader)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def left_children(leader: int) -> bool:
    """Whether the process group of a hook that has exited still has members. Windows cannot tell."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, 0)
            return True
    return False


def kill_leftovers(leaders: Iterable[int]) -> None:
    for leader in leaders:
        # The hook itself has gone, so a process with its id is somebody else's.
        if not psutil.pid_exists(leader):
            kill_group(leader)
