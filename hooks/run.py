"""Run one hook: the only code that reads stdin, writes stdout and handles a hook's errors."""

import json
import sys

from .packs import find_hook
from .replies import Reply

MAX_PAYLOAD_BYTES = 64 * 1024 * 1024
MAX_CAUSE_LENGTH = 300


def run_hook(name: str) -> None:
    """Answer the payload on stdin with the hook called `name`, and never block the turn."""
    try:
        reply = _answer(name)
    except Exception as error:
        # Codex hides a failed hook's stderr, so the cause has to travel in a successful reply.
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:MAX_CAUSE_LENGTH]
        reply = {"systemMessage": f"hookrig: the {name} hook was skipped. {cause}"}
    if reply:
        # Escaped ASCII survives every code page that a shell may pass it through.
        sys.stdout.buffer.write(json.dumps(reply).encode("ascii"))
        sys.stdout.buffer.flush()


def _answer(name: str) -> Reply | None:
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise ValueError(f"the payload is over the limit of {MAX_PAYLOAD_BYTES >> 20} MiB")
    payload = json.loads(data)
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    module, function = find_hook(name).function.split(":")
    # importlib would add a millisecond to every hook.
    imported = __import__(module, globals(), level=1, fromlist=[function])
    reply: Reply | None = getattr(imported, function)(payload)
    return reply
