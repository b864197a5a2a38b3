"""Launch a hook's command string as Codex does."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

from ..generator.handlers import Handler
from .processes import kill_group

# Codex has no such limit, but a hook that prints for ever must not take the harness down with it.
MAX_OUTPUT_BYTES = 32 * 1024 * 1024


@dataclass(frozen=True)
class Output:
    """What came back from a handler, before Codex judges it."""

    # Negative for a signal; None when the handler did not finish.
    exit_code: int | None = None
    stdout: str = ""
    stderr: str = ""
    duration_ms: float = 0
    timed_out: bool = False
    # Why the handler could not be run to its end, other than by timing out.
    error: str | None = None
    # On POSIX, also the id of the hook's session and process group.
    pid: int | None = None


def shell_argv(handler: Handler, windows: bool = sys.platform == "win32") -> list[str]:
    """The arguments with which Codex starts `handler`."""
    if not windows:
        return [_posix_shell(), "-c", handler.command]
    shell = shutil.which("pwsh") or shutil.which("powershell") or "powershell.exe"
    command = handler.command if handler.command_windows is None else handler.command_windows
    return [shell, "-NoProfile", "-Command", command]


@cache
def _posix_shell() -> str:
    # Codex asks the account database, and pays no attention to the SHELL variable.
    if sys.platform != "win32":
        import pwd

        with suppress(KeyError):
            shell = Path(pwd.getpwuid(os.getuid()).pw_shell)
            if shell.name in ("bash", "zsh", "sh") and shell.is_file():
                return str(shell)
    fallbacks = ("zsh", "bash") if sys.platform == "darwin" else ("bash", "zsh")
    return next(filter(None, map(shutil.which, fallbacks)), "/bin/sh")


def launch(argv: Sequence[str], stdin: bytes, cwd: Path, env: Mapping[str, str], timeout: float) -> Output:
    """Run `argv` until it has exited and closed both outputs, or kill its process group at `timeout`."""
    started = time.perf_counter()
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
        )
    except (OSError, ValueError) as error:
        return Output(error=f"the command could not be started: {error}")
    stdout, stderr = bytearray(), bytearray()
    finished = False
    try:
        _in_thread(lambda: _feed(process.stdin, stdin))
        readers = [
            _in_thread(lambda: _drain(process, process.stdout, stdout)),
            _in_thread(lambda: _drain(process, process.stderr, stderr)),
        ]
        for reader in readers:
            reader.join(min(threading.TIMEOUT_MAX, max(0, started + timeout - time.perf_counter())))
        finished = not any(reader.is_alive() for reader in readers)
    finally:
        # Also on Ctrl-C, which does not reach a process in a session of its own.
        if not finished:
            kill_group(process.pid)
            process.wait()
    flooded = max(len(stdout), len(stderr)) > MAX_OUTPUT_BYTES
    return Output(
        exit_code=process.returncode if finished and not flooded else None,
        stdout=stdout.decode(errors="replace"),
        stderr=stderr.decode(errors="replace"),
        duration_ms=(time.perf_counter() - started) * 1000,
        timed_out=not finished and not flooded,
        error=f"the hook wrote more than {MAX_OUTPUT_BYTES >> 20} MiB and was killed" if flooded else None,
        pid=process.pid,
    )


def _in_thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _feed(pipe: IO[bytes] | None, data: bytes) -> None:
    assert pipe
    # A hook need not read its input.
    with suppress(OSError), pipe:
        rest = memoryview(data)
        while rest:
            rest = rest[pipe.write(rest) :]


def _drain(process: subprocess.Popen[bytes], pipe: IO[bytes] | None, into: bytearray) -> None:
    assert pipe
    with pipe:
        while chunk := pipe.read(65536):
            into += chunk
            if len(into) > MAX_OUTPUT_BYTES:
                kill_group(process.pid)
                break
    # Waiting here blocks; waiting with a timeout would poll, and add to every hook's time.
    process.wait()
