"""The server's keeper processes, on Linux and macOS: start one, lend it to a job, and take it back."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import socket
else:
    # The wrapper adds nothing that a keeper's channel needs, and 3 ms to every start.
    import _socket as socket

assert sys.platform != "win32"

# Spare keepers wait for the next concurrent batch, but not for ever.
MAX_IDLE_KEEPERS, IDLE_SECONDS = 8, 60
# Imported, not run as a script, so that its bytecode is cached. It finds psutil on our own import path.
START_KEEPER = "import sys; sys.path += sys.argv[1:]; import keeper; keeper.main()"
IMPORT_PATH = [os.path.dirname(__file__), *(folder for folder in sys.path if os.path.isabs(folder))]


class KeeperProcess:
    def __init__(self) -> None:
        self.channel, theirs = socket.socketpair()
        with contextlib.closing(theirs):
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", "-c", START_KEEPER, *IMPORT_PATH],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        self.child = 0
        self.reusable = False
        self.idle_since = 0.0

    def retire(self) -> None:
        self.channel.close()
        self.process.wait()

    def stop(self) -> None:
        with contextlib.suppress(OSError):
            self.channel.shutdown(socket.SHUT_WR)


_idle: list[KeeperProcess] = []
_choosing = threading.Lock()


def prepare() -> None:
    """Have a keeper ready before the first job. A failure here shows again at that job."""
    with contextlib.suppress(OSError):
        _idle.append(KeeperProcess())


def take() -> KeeperProcess:
    with _choosing:
        while len(_idle) > 1 and time.monotonic() > _idle[0].idle_since + IDLE_SECONDS:
            _idle.pop(0).retire()
        while _idle:
            if (chosen := _idle.pop()).process.poll() is None:
                chosen.child, chosen.reusable = 0, False
                return chosen
            chosen.retire()
        return KeeperProcess()


def release(chosen: KeeperProcess) -> None:
    if chosen.reusable and len(_idle) < MAX_IDLE_KEEPERS:
        chosen.idle_since = time.monotonic()
        _idle.append(chosen)
    else:
        chosen.retire()
