"""ctx_purge: delete a thread's or a project's data. Whole files go, so no free page or log keeps text."""

import os
import shutil

from ..hooks.context import data
from ..hooks.context.purge import purge_thread
from ..hooks.rollouts import is_thread_id
from .arguments import Purge
from .budget import counted
from .stats import disk_bytes
from .tool import Call, ToolError


def purge(arguments: Purge, call: Call) -> str:
    if not arguments.confirm:
        raise ToolError("Nothing was deleted. A purge cannot be undone, so it needs `confirm: true`.")
    if arguments.session_id and arguments.scope == "project":
        raise ToolError(
            'Nothing was deleted. `sessionId` goes with `scope: "session"`; leave one of them out.'
        )
    if arguments.session_id and arguments.session_id != call.thread:
        raise ToolError(f"Nothing was deleted. `sessionId` can only be the current thread, {call.thread}.")
    if arguments.scope == "project":
        return purge_project(str(call.project))
    assert call.thread
    return purge_session(call.thread)


def purge_session(thread: str) -> str:
    freed = purge_thread(thread)
    return (
        f"Purged the journal, runs and index of thread {thread} ({freed:,} bytes). The project's index stays."
    )


def purge_project(project: str) -> str:
    threads = data.threads_of(project)
    freed = sum(map(purge_thread, threads)) + _remove(data.project_path(project))
    return (
        f"Purged the index of {project} and the data of {counted(len(threads), 'thread')} ({freed:,} bytes)."
    )


def purge_everything() -> str:
    root = data.threads_root()
    threads = list(filter(is_thread_id, os.listdir(root))) if os.path.isdir(root) else []
    freed = sum(map(purge_thread, threads)) + _remove(root) + _remove(data.projects_root())
    return f"Purged every index and the data of {counted(len(threads), 'thread')} ({freed:,} bytes)."


def _remove(folder: str) -> int:
    freed = disk_bytes(folder)
    # Another server may be creating or dropping its write-ahead log at this moment.
    for _ in range(3):
        shutil.rmtree(folder, ignore_errors=True)
    if disk_bytes(folder):
        raise ToolError(
            f"{folder} could not be deleted: it is in use or read-only. Close other threads and retry."
        )
    return freed
