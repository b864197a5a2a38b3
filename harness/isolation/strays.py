"""Find and end the processes that hooks left running."""

from contextlib import suppress
from pathlib import Path

import psutil

# Every hook gets this variable, set to the scratch folder. Children inherit it even when they detach.
MARKER = "HOOKRIG_SANDBOX"


def find_strays(scratch: Path) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(MARKER) == str(scratch):
                found.append(process)
    return found


def end_strays(scratch: Path, grace: float = 0) -> list[str]:
    """Kill what still runs after `grace` seconds, and return the command lines."""
    strays = find_strays(scratch)
    if strays and grace:
        psutil.wait_procs(strays, grace)
        strays = find_strays(scratch)
    commands = []
    for process in strays:
        with suppress(psutil.Error):
            commands.append(" ".join(process.cmdline()))
            process.kill()
    return commands
