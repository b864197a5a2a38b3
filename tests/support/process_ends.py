"""Wait for a process that is not our child."""

import time
from contextlib import suppress

import psutil


def assert_ends(process):
    """A zombie has ended: in a container, nobody may ever collect it."""
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline, f"{process} still runs"
            time.sleep(0.01)
