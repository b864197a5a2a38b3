"""Find and end the processes that hooks left running."""

import os
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

# Every hook gets this variable, set to the scratch folder. Children inherit it even when they detach.
MARKER = "HOOKRIG_SANDBOX"
POLL_SECONDS = 0.2
# How many polls in a row a child may keep an ended command's output open.
HOLD_POLLS = 4
EXEC_POLLS = 20

# Processes that really have no environment, and are not waited for twice.
_bare: set[psutil.Process] = set()


def find_strays(scratch: Path, known: Collection[psutil.Process] = ()) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process not in known and _environment(process).get(MARKER) == str(scratch):
                found.append(process)
    return found


def _environment(process: psutil.Process) -> dict[str, str]:
    """Linux shows none while a process is inside exec, where a hook's newest child often is."""
    for _ in range(EXEC_POLLS):
        if (variables := process.environ()) or process in _bare:
            return variables
        # Kernel threads have no program.
        if process.create_time() < psutil.Process().create_time() or not process.exe():
            break
        time.sleep(POLL_SECONDS / EXEC_POLLS)
    _bare.add(process)
    return {}


def lasting_strays(scratch: Path, known: Collection[psutil.Process], grace: float) -> list[psutil.Process]:
    """The strays beyond `known` that do not end by themselves within `grace` seconds."""
    deadline = time.monotonic() + grace
    while (strays := find_strays(scratch, known)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS / 4)
    return strays


def command_lines(processes: Collection[psutil.Process]) -> list[str]:
    lines = []
    for process in processes:
        with suppress(psutil.Error):
            lines.append(" ".join(process.cmdline()))
    return lines


def end_strays(scratch: Path) -> None:
    # A second round catches what the first round's victims started meanwhile.
    for _ in range(3):
        if not (strays := find_strays(scratch)):
            return
        _kill(strays)


def _kill(processes: Collection[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


class HolderWatch:
    """Notices when the one running command has ended, and only its children keep Codex waiting."""

    def __init__(self, scratch: Path, kill: bool) -> None:
        self.holders: list[str] = []
        self._scratch = scratch
        self._kill = kill
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._known = find_strays(self._scratch)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        polls = 0
        while not self._done.wait(POLL_SECONDS):
            with suppress(psutil.Error):
                strays = find_strays(self._scratch, self._known)
                children = psutil.Process(os.getpid()).children()
                running = any(child.status() != psutil.STATUS_ZOMBIE for child in children)
                polls = polls + 1 if strays and not running else 0
                if polls == HOLD_POLLS:
                    self.holders = command_lines(strays)
                    _kill(strays if self._kill else ())
