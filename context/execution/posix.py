"""Run a job under a keeper, on Linux and macOS."""

import contextlib
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from msgspec.structs import asdict

from . import keeper
from .jobs import POLL_SECONDS, READ_BYTES, Ending, Job, Sink

assert sys.platform != "win32"

# Spare keepers wait for the next concurrent batch, but not for ever.
MAX_IDLE_KEEPERS, IDLE_SECONDS = 8, 60
# Imported, not run as a script, so that its bytecode is cached. It finds psutil on our own import path.
START_KEEPER = "import sys; sys.path += sys.argv[1:]; import keeper; keeper.main()"
IMPORT_PATH = [os.path.dirname(__file__), *(folder for folder in sys.path if os.path.isabs(folder))]


class _Keeper:
    any_started = False

    def __init__(self) -> None:
        _Keeper.any_started = True
        self.channel, theirs = socket.socketpair()
        with theirs:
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

    def hear(self) -> Ending | None:
        """Take the keeper's next message. Returns the job's ending once there is one."""
        match keeper.receive(self.channel)[0]:
            case ("started", pid):
                self.child = pid
                return None
            case ("failed", *cause):
                raise OSError(*cause)
            case ("ended", status, stopped, leftovers, survivors, retiring):
                self.reusable = not retiring
                return Ending(status, stopped, leftovers, survivors)
        # Somebody killed the keeper, and the job's group is all that can still be found.
        if self.child:
            with contextlib.suppress(OSError):
                os.killpg(self.child, signal.SIGKILL)
        return Ending(None)


_idle: list[_Keeper] = []
_choosing = threading.Lock()


def run_job(job: Job, stdout: Sink, stderr: Sink, should_stop: Callable[[], bool]) -> Ending:
    """Run `job` until it ends or `should_stop`. None of its descendants is left on return."""
    with contextlib.ExitStack() as cleanup:
        chosen = _take_keeper()
        cleanup.callback(_release, chosen)
        sinks, outputs = {}, []
        with contextlib.ExitStack() as write_ends:
            for sink in (stdout, stderr):
                reader, writer = os.pipe()
                cleanup.callback(os.close, reader)
                write_ends.callback(os.close, writer)
                sinks[reader] = sink
                outputs.append(writer)
            keeper.send(chosen.channel, asdict(job), outputs)
        return _pump(chosen, sinks, should_stop)


def prepare() -> None:
    """Have a keeper ready before the first job."""
    with _choosing:
        if not _Keeper.any_started:
            _idle.append(_Keeper())


def _take_keeper() -> _Keeper:
    with _choosing:
        while len(_idle) > 1 and time.monotonic() > _idle[0].idle_since + IDLE_SECONDS:
            _idle.pop(0).retire()
        while _idle:
            if (chosen := _idle.pop()).process.poll() is None:
                chosen.child, chosen.reusable = 0, False
                return chosen
            chosen.retire()
        return _Keeper()


def _release(chosen: _Keeper) -> None:
    if chosen.reusable and len(_idle) < MAX_IDLE_KEEPERS:
        chosen.idle_since = time.monotonic()
        _idle.append(chosen)
    else:
        chosen.retire()


def _pump(chosen: _Keeper, sinks: dict[int, Sink], should_stop: Callable[[], bool]) -> Ending:
    poller = select.poll()
    for descriptor in (*sinks, chosen.channel.fileno()):
        poller.register(descriptor, select.POLLIN)
    ending, stopping = None, False
    while ending is None:
        if not stopping and should_stop():
            stopping = True
            chosen.stop()
        for descriptor, _ in poller.poll(POLL_SECONDS * 1000):
            if descriptor not in sinks:
                ending = chosen.hear()
            elif data := os.read(descriptor, READ_BYTES):
                sinks[descriptor](data)
            else:
                poller.unregister(descriptor)
                del sinks[descriptor]
    chosen.reusable &= not stopping
    for descriptor, sink in sinks.items():
        _drain(descriptor, sink)
    return ending


def _drain(descriptor: int, sink: Sink) -> None:
    """Take what the pipe holds, without waiting for a stranger who may have been handed its other end."""
    os.set_blocking(descriptor, False)
    with contextlib.suppress(BlockingIOError):
        # No pipe holds more than a mebibyte.
        sink(os.read(descriptor, 1 << 20))
