"""Where each index lies."""

from functools import lru_cache
from pathlib import Path

from ...hooks.context import data
from ..tool import Call

INDEX_FILE = "index.db"


@lru_cache(64)
def _index_in(folder: str) -> Path:
    """A new path is slow to parse, to hash and to spell out, and a search does that to each several times."""
    return Path(folder, INDEX_FILE)


def project_index(call: Call, *, create: bool = False) -> Path:
    return _index_in(data.project_folder(str(call.project)) if create else call.project_path)


def thread_index(call: Call, *, create: bool = False) -> Path:
    if create:
        call.thread_folder()
    return _index_in(call.thread_path)


def indexes(call: Call) -> list[Path]:
    """The indexes that this call may read: its project's and its own thread's."""
    return [project_index(call), thread_index(call)] if call.thread else [project_index(call)]
