"""Remove threads that have been idle for 30 days, a little in each call."""

import os
import time

from ..rollouts import is_thread_id
from .data import OWNER_FILE, make_private_folder, private_opener, threads_root

IDLE_SECONDS = 30 * 24 * 3600
THREADS_PER_STEP = 64
REMOVALS_PER_STEP = 32
# Freeing a file takes time in proportion to its size, so a large one is shortened step by step.
BYTES_PER_REMOVAL = 256 * 1024
# The threads that the current round has yet to look at, one id a line.
QUEUE_FILE = "to-check"
QUEUE_LINE_BYTES = 37
EXPIRED_FOLDER = "expired"


def sweep() -> None:
    """The calling thread is safe, because its hook has just marked it as active."""
    root = threads_root()
    expired = os.path.join(root, EXPIRED_FOLDER)
    try:
        for thread_id in _next_threads(root):
            _expire_if_idle(os.path.join(root, thread_id), expired)
        if os.path.isdir(expired):
            _remove_some(expired, REMOVALS_PER_STEP)
    except OSError:
        # Another hook is at the same work, or a file is in use. A later step gets to it.
        return


def _next_threads(root: str) -> list[str]:
    with open(os.path.join(root, QUEUE_FILE), "a+b", opener=private_opener) as queue:
        if not (size := queue.tell()):
            names = [name for name in os.listdir(root) if len(name) == QUEUE_LINE_BYTES - 1]
            queue.write("".join(f"{name}\n" for name in names[THREADS_PER_STEP:]).encode(errors="replace"))
        else:
            rest = queue.seek(max(0, size - THREADS_PER_STEP * QUEUE_LINE_BYTES))
            names = queue.read().decode(errors="replace").split()
            queue.truncate(rest)
    return list(filter(is_thread_id, names[:THREADS_PER_STEP]))


def _expire_if_idle(folder: str, expired: str) -> None:
    """Only a folder with an owner file is provably ours. Moving it first keeps a resume from seeing half."""
    cutoff = time.time() - IDLE_SECONDS
    try:
        if os.path.getmtime(os.path.join(folder, OWNER_FILE)) > cutoff or os.path.islink(folder):
            return
        if all(entry.stat().st_mtime <= cutoff for entry in list(os.scandir(folder))):
            os.rename(folder, os.path.join(make_private_folder(expired), os.urandom(8).hex()))
    except OSError:
        return


def _remove_some(folder: str, removals: int) -> int:
    """Spend at most `removals` on emptying and removing `folder`, and return how many are left."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if removals <= 0:
                return 0
            if entry.is_dir(follow_symlinks=False):
                removals = _remove_some(entry.path, removals)
                continue
            status = entry.stat(follow_symlinks=False)
            # Shortening a file with a second name would damage what that name holds.
            if status.st_size > removals * BYTES_PER_REMOVAL and status.st_nlink < 2:
                os.truncate(entry, status.st_size - removals * BYTES_PER_REMOVAL)
                return 0
            os.unlink(entry)
            removals -= 1 + status.st_size // BYTES_PER_REMOVAL
    if removals > 0:
        os.rmdir(folder)
    return removals - 1
