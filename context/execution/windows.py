"""Run a job inside a job object, which Windows ends when our handle to it closes, even if we are killed."""

import contextlib
import ctypes
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from ctypes import wintypes
from typing import IO

import psutil

from .jobs import POLL_SECONDS, READ_BYTES, Ending, Job, Sink

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
BASIC_ACCOUNTING, EXTENDED_LIMITS = 1, 9
KILL_ON_JOB_CLOSE = 0x2000
SET_QUOTA_AND_TERMINATE = 0x101
DRAIN_SECONDS = 3

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
kernel32.CreateJobObjectW.restype = kernel32.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with the fields that we leave at zero run together."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("page_faults", wintypes.DWORD),
        ("total", wintypes.DWORD),
        ("active", wintypes.DWORD),
        ("terminated", wintypes.DWORD),
    )


def run_job(job: Job, stdout: Sink, stderr: Sink, should_stop: Callable[[], bool]) -> Ending:
    """Run `job` until it ends or `should_stop`. None of its descendants is left on return."""
    with _handle(kernel32.CreateJobObjectW(None, None)) as tree:
        limits = _Limits(flags=KILL_ON_JOB_CLOSE)
        _check(kernel32.SetInformationJobObject(tree, EXTENDED_LIMITS, *_buffer(limits)))
        process = _start_inside(tree, job)
        readers = [
            threading.Thread(target=_copy, args=pair, daemon=True)
            for pair in ((process.stdout, stdout), (process.stderr, stderr))
        ]
        for reader in readers:
            reader.start()
        while process.poll() is None and not should_stop():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
        ending = Ending(process.returncode, stopped=process.returncode is None)
        if not ending.stopped and _still_writing(readers):
            accounting = _Accounting()
            _check(kernel32.QueryInformationJobObject(tree, BASIC_ACCOUNTING, *_buffer(accounting), None))
            ending.leftovers = accounting.active
        _check(kernel32.TerminateJobObject(tree, 1))
    process.wait()
    for reader in readers:
        reader.join(DRAIN_SECONDS)
    return ending


def _start_inside(tree: wintypes.HANDLE, job: Job) -> subprocess.Popen[bytes]:
    # It starts suspended, so that it cannot have children before it is inside.
    with open(job.stdin or os.devnull, "rb") as stdin:
        process = subprocess.Popen(
            job.argv,
            bufsize=0,
            cwd=job.cwd,
            env={**os.environ, **job.env},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW,
        )
    try:
        with _handle(kernel32.OpenProcess(SET_QUOTA_AND_TERMINATE, False, process.pid)) as handle:
            _check(kernel32.AssignProcessToJobObject(tree, handle))
        psutil.Process(process.pid).resume()
    except BaseException:
        process.kill()
        raise
    return process


def _still_writing(readers: list[threading.Thread]) -> bool:
    for reader in readers:
        reader.join(POLL_SECONDS * 2)
    return any(reader.is_alive() for reader in readers)


def _copy(pipe: IO[bytes], sink: Sink) -> None:
    with pipe:
        while data := pipe.read(READ_BYTES):
            sink(data)


@contextlib.contextmanager
def _handle(value: int | None) -> Iterator[wintypes.HANDLE]:
    _check(value)
    handle = wintypes.HANDLE(value)
    try:
        yield handle
    finally:
        kernel32.CloseHandle(handle)


def _buffer(structure: ctypes.Structure) -> tuple[object, int]:
    return ctypes.byref(structure), ctypes.sizeof(structure)


def _check(result: int | None) -> None:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
