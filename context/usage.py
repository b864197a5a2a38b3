"""Count a thread's calls: one appended line each, with the tool and two sizes, and none of its text."""

import contextlib
import os

from ..hooks.context.data import private_opener, thread_path
from ..hooks.context.excerpts import byte_size
from .tool import Call

FILE = "calls-v1.tsv"


def record(call: Call, tool: str, reply: str) -> None:
    # A full or read-only disk must not cost the caller a result.
    with (
        contextlib.suppress(OSError),
        open(os.path.join(call.thread_folder(), FILE), "ab", 0, opener=private_opener) as file,
    ):
        file.write(f"{tool}\t{call.bytes_handled}\t{byte_size(reply)}\n".encode())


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
