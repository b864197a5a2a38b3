"""Hooks that save every payload that Codex sends them."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..generator.events import EVENTS
from ..generator.quoting import posix_command, powershell_command

TIMEOUT_SECONDS = 30
# The rename keeps a reader from meeting half a payload. PowerShell would mangle a double quote here.
_SAVE = (
    "import os, sys, time; path = os.path.join(sys.argv[1], '%d-%d' % (time.time_ns(), os.getpid())); "
    "file = open(path, 'wb'); file.write(sys.stdin.buffer.read()); file.close(); "
    "os.rename(path, path + '.json')"
)


def capture_hooks(folder: Path, events: Iterable[str]) -> dict[str, list[dict[str, Any]]]:
    """What goes under `hooks` to save each payload of `events` in `folder`."""
    folder.mkdir(mode=0o700, exist_ok=True)
    argv = [sys.executable, "-I", "-S", "-c", _SAVE, str(folder)]
    handler: dict[str, Any] = {
        "type": "command",
        "command": posix_command(argv),
        "commandWindows": powershell_command(argv),
    }
    return {
        event: [{"hooks": [handler | {"timeout": EVENTS[event].max_timeout or TIMEOUT_SECONDS}]}]
        for event in events
    }


def take_captured(folder: Path) -> list[dict[str, Any]]:
    """The payloads saved since the last call, oldest first."""
    payloads = []
    for path in sorted(folder.glob("*.json")):
        payloads.append(json.loads(path.read_bytes()))
        path.unlink()
    return payloads
