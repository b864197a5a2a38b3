"""One writer at a time in a thread's folder. The system frees the lock when its holder is killed."""

import os
import sys
import time

from .data import private_opener

LOCK_FILE = "lock"
# Under the hooks' timeout, so that a stuck holder gives a message instead of a kill.
PATIENCE_SECONDS = 8
LONGEST_PAUSE_SECONDS = 0.1

# The filelock package is out of reach under -S, and takes longer to import than a hook may run.
if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError as error:
            # C runtimes differ in the code that they give for a lock that is taken.
            raise BlockingIOError from error
else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


class FolderLock:
    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, LOCK_FILE)

    def __enter__(self) -> None:
        self.descriptor = private_opener(self.path, os.O_RDWR | os.O_CREAT)
        deadline = time.monotonic() + PATIENCE_SECONDS
        pause = 0.001
        while True:
            try:
                return _try_lock(self.descriptor)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    os.close(self.descriptor)
                    raise TimeoutError(f"another process has held {self.path} too long") from None
                # Many eager waiters would starve the holder of processor time.
                time.sleep(pause)
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
