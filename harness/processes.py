"""End processes that the harness started."""

from contextlib import suppress

import psutil


def kill_tree(pid: int) -> None:
    """Kill a process of ours and everything that descends from it."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
