"""Hook sets whose handlers are Python snippets, so that they run on every OS."""

import sys

from hookrig.generator.quoting import posix_command, powershell_command

PRELUDE = "import json, os, sys; payload = json.load(sys.stdin.buffer)\n"


def python_handler(code, **fields):
    """`code` finds the parsed stdin in `payload`."""
    # As hex, the code passes through any shell whole.
    argv = [sys.executable, "-I", "-S", "-c", f"exec(bytes.fromhex('{(PRELUDE + code).encode().hex()}'))"]
    windows = f"{powershell_command(argv)}; exit $LASTEXITCODE"
    return {"type": "command", "command": posix_command(argv), "commandWindows": windows, **fields}


def python_hooks(**code_by_event):
    return {"hooks": {event: [{"hooks": [python_handler(code)]}] for event, code in code_by_event.items()}}
