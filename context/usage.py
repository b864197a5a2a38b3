"""Count a thread's calls: one appended line each, with the tool and two sizes, and none of its text."""

import contextlib
import os

from ..hooks.context.data import private_opener, thread_path
from ..hooks.context.excerpts import byte_size
from .tool import Call

FILE = "calls-v1.tsv"
_APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)


def record(call: Call, tool: str, reply: str) -> None:
    # A full or read-only disk must not cost the caller a result.
    with contextlib.suppress(OSError):
        descriptor = _open(call)
        try:
            os.write(descriptor, f"{tool}\t{call.bytes_handled}\t{byte_size(reply)}\n".encode())
        finally:
            os.close(descriptor)


def _open(call: Call) -> int:
    """A fresh file in its folder marks a thread as active, so only the first call has to set that up."""
    try:
        return os.open(os.path.join(call.thread_path, FILE), _APPEND)
    except FileNotFoundError:
        return private_opener(os.path.join(call.thread_folder(), FILE), _APPEND | os.O_CREAT)


def recorded(thread: str) -> list[tuple[str, int, int]]:
    """Each call's tool, the bytes of output that it took in, and the bytes of its reply."""
    try:
        with open(os.path.join(thread_path(thread), FILE), encoding="ascii", errors="replace") as file:
            rows = [line.split() for line in file]
    except FileNotFoundError:
        return []
    return [
        (row[0], int(row[1]), int(row[2])) for row in rows if len(row) == 3 and (row[1] + row[2]).isdigit()
    ]
