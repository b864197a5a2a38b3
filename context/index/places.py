"""Where each index lies."""

from pathlib import Path

from ...hooks.context import data
from ..tool import Call

INDEX_FILE = "index.db"


def project_index(call: Call, *, create: bool = False) -> Path:
    locate = data.project_folder if create else data.project_path
    return Path(locate(str(call.project)), INDEX_FILE)


def thread_index(call: Call, *, create: bool = False) -> Path:
    assert call.thread
    if create:
        call.thread_folder()
    return Path(data.thread_path(call.thread), INDEX_FILE)


def indexes(call: Call) -> list[Path]:
    """The indexes that this call may read: its project's and its own thread's."""
    return [project_index(call), thread_index(call)] if call.thread else [project_index(call)]
