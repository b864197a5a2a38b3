"""Erase what was derived from a thread, even while the thread is running."""

import os
import shutil

from .data import OWNER_FILE, PURGED_FILE, make_private_file, thread_path, threads_root
from .locks import LOCK_FILE, FolderLock
from .retention import EXPIRED_FOLDER


def purge_thread(thread_id: str) -> int:
    """Empty the thread's folder, and return how many bytes it held. Close its databases first.

    The next hook starts a new journal at the end of the rollout, so nothing purged is read back.
    """
    folder = thread_path(thread_id)
    # Expired threads that are waiting for removal no longer say whose they were.
    shutil.rmtree(os.path.join(threads_root(), EXPIRED_FOLDER), ignore_errors=True)
    if not os.path.isdir(folder):
        return 0
    with FolderLock(folder):
        # These two hold nothing from the conversation, and a running hook relies on them.
        entries = [entry for entry in os.scandir(folder) if entry.name not in (LOCK_FILE, OWNER_FILE)]
        size = sum(_remove(entry) for entry in entries)
        make_private_file(os.path.join(folder, PURGED_FILE))
    return size


def _remove(entry: os.DirEntry[str]) -> int:
    if entry.is_dir(follow_symlinks=False):
        size = sum(_remove(child) for child in list(os.scandir(entry)))
        os.rmdir(entry)
    else:
        size = entry.stat(follow_symlinks=False).st_size
        os.unlink(entry)
    return size
