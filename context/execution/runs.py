"""The stored output of a thread's runs: one plain UTF-8 file for each stream, with secrets masked.

Where the middle of a stream was over the cap, its end is a second file, `NAME.from-LINE`.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TextIO

from ...hooks.context.data import make_private_folder, private_opener, thread_path
from ...hooks.context.secrets import mask_secrets
from ..tool import Call

FOLDER = "runs-v1"
BLOCK_CHARACTERS = 1 << 18
# A batch puts the command's label after the name.
SOURCE = re.compile(r"(run-[0-9a-f]{8})(?:\.stdout|(\.stderr))?(?: .*)?", re.DOTALL)

# The number of the first line, and text from there on. A very long line spans several blocks.
Block = tuple[int, str]


def new_run_id() -> str:
    # Random, because a fork inherits its parent's replies, and a count would repeat the ids in them.
    return f"run-{os.urandom(4).hex()}"


@cache
def runs_path(thread: str | None) -> Path:
    assert thread
    return Path(thread_path(thread), FOLDER)


def append(call: Call, name: str, text: str) -> str:
    """Add `text` to a stream's file, and return it as it was stored."""
    folder = str(runs_path(call.thread))
    if not os.path.isdir(folder):
        call.thread_folder()
        make_private_folder(folder)
    masked = mask_secrets(text)
    with open(os.path.join(folder, name), "ab", opener=private_opener) as file:
        file.write(masked.encode())
    return masked


def end_name(name: str, line: int) -> str:
    return f"{name}.from-{line}"


def stored_blocks(path: Path, whole: bool = True) -> Iterator[Block]:
    """A stream's text. Unless `whole`, it stops at the cap."""
    parts = [(path, 1)]
    if whole:
        parts += [(end, int(end.name.rpartition("-")[2])) for end in path.parent.glob(f"{path.name}.from-*")]
    for part, line in parts:
        with open(part, encoding="utf-8", errors="replace", newline="\n") as file:
            yield from _blocks(file, line)


def blocks_of(text: str) -> Iterator[Block]:
    start, line = 0, 1
    while start < len(text):
        end = text.find("\n", start + BLOCK_CHARACTERS) + 1 or len(text)
        yield line, text[start:end]
        start, line = end, line + text.count("\n", start, end)


def _blocks(file: TextIO, line: int) -> Iterator[Block]:
    while text := file.read(BLOCK_CHARACTERS):
        if not text.endswith("\n"):
            text += file.readline(BLOCK_CHARACTERS)
        yield line, text
        line += text.count("\n")
