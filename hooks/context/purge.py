"""Erase what was derived from a thread, even while the thread is running."""

import os

from .data import OWNER_FILE, thread_path
from .locks import LOCK_FILE, FolderLock


def purge_thread(thread_id: str) -> int:
    """Empty the thread's folder, and return how many bytes it held. Close its databases first.

    The next hook starts a new journal at the end of the rollout, so nothing purged is read back.
    """
    folder = thread_path(thread_id)
    if not os.path.isdir(folder):
        return 0
    with FolderLock(folder):
        # These two hold nothing from the conversation, and a running hook relies on them.
        entries = [entry for entry in os.scandir(folder) if entry.name not in (LOCK_FILE, OWNER_FILE)]
        return sum(_remove(entry) for entry in entries)


def _remove(entry: os.DirEntry[str]) -> int:
    if entry.is_dir(follow_symlinks=False):
        size = sum(_remove(child) for child in list(os.scandir(entry)))
        os.rmdir(entry)
    else:
        size = entry.stat(follow_symlinks=False).st_size
        os.unlink(entry)
    return size
