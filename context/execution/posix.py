"""Run a job under a keeper, on Linux and macOS."""

import contextlib
import os
import select
import signal
import sys
from collections.abc import Callable

from msgspec.structs import asdict

from . import keeper, keepers
from .jobs import POLL_SECONDS, READ_BYTES, Ending, Job, Sink
from .keepers import KeeperProcess

assert sys.platform != "win32"


def run_job(job: Job, stdout: Sink, stderr: Sink, should_stop: Callable[[], bool]) -> Ending:
    """Run `job` until it ends or `should_stop`. None of its descendants is left on return."""
    with contextlib.ExitStack() as cleanup:
        chosen = keepers.take()
        cleanup.callback(keepers.release, chosen)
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


def _hear(chosen: KeeperProcess) -> Ending | None:
    """Take the keeper's next message. Returns the job's ending once there is one."""
    match keeper.receive(chosen.channel)[0]:
        case ("started", pid):
            chosen.child = pid
            return None
        case ("failed", *cause):
            raise OSError(*cause)
        case ("ended", status, stopped, leftovers, survivors, retiring):
            chosen.reusable = not retiring
            return Ending(status, stopped, leftovers, survivors)
    # Somebody killed the keeper, and the job's group is all that can still be found.
    if chosen.child:
        with contextlib.suppress(OSError):
            os.killpg(chosen.child, signal.SIGKILL)
    return Ending(None)


def _pump(chosen: KeeperProcess, sinks: dict[int, Sink], should_stop: Callable[[], bool]) -> Ending:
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
                ending = _hear(chosen)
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
