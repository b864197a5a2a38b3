"""Run a job to its end, its deadline or its cancellation, and say how it went."""

import signal
import sys
import threading
import time

from ..budget import counted
from ..tool import Call, ToolError
from .capture import Capture
from .jobs import POLL_SECONDS, Ending, Job
from .runs import new_run_id

if sys.platform == "win32":
    from .windows import run_job
else:
    from .posix import run_job

MAX_RUNNING = 32
_slots = threading.Semaphore(MAX_RUNNING)


class Run:
    """One piece of code or one command. `ending` stays None if it never started."""

    def __init__(self, call: Call, intent: str = "") -> None:
        self.id = new_run_id()
        self.stdout = Capture(call, self.id, intent)
        self.stderr = Capture(call, f"{self.id}.stderr", intent)
        self.streams = {"stdout": self.stdout, "stderr": self.stderr}
        self.ending: Ending | None = None
        self.obstacle: str | None = None
        self._call = call

    @property
    def failed(self) -> bool:
        return self.ending is None or self.ending.stopped or self.ending.status != 0

    def perform(self, jobs: list[Job], deadline: float) -> None:
        """Run `jobs` in turn until one fails, as a build and its program."""
        for job in jobs:
            self.ending = self._perform(job, deadline)
            self._call.check_cancelled()
            if self.failed:
                break
        for stream in self.streams.values():
            stream.close()
            self._call.bytes_handled += stream.size

    def _perform(self, job: Job, deadline: float) -> Ending | None:
        def should_stop() -> bool:
            return self._call.cancelled.is_set() or time.monotonic() >= deadline

        while not should_stop():
            if not _slots.acquire(timeout=POLL_SECONDS):
                continue
            try:
                ending = run_job(job, self.stdout.write, self.stderr.write, should_stop)
            except OSError as error:
                cause = error.strerror or error
                raise ToolError(f"Could not start {job.argv[0]} in {job.cwd}: {cause}.") from error
            finally:
                _slots.release()
            # A signal to the keeper stops the job too, and that is no timeout.
            ending.stopped &= should_stop()
            return ending
        return None

    def save(self) -> None:
        self.stdout.save()
        if self.stderr.size:
            self.stderr.save()

    def outcome(self, timeout: float) -> list[str]:
        if self.ending is None:
            return [self.obstacle or f"timeout: not started within {timeout:g} ms"]
        facts = [_status(self.ending.status)]
        if self.ending.stopped:
            facts = [f"timeout: stopped after {timeout:g} ms, so the output is partial"]
        if self.ending.leftovers:
            facts.append(f"ended {counted(self.ending.leftovers, 'background process')} left running")
        if self.ending.survivors:
            facts.append(
                f"could not end {counted(self.ending.survivors, 'process')} (another user's, or hung)"
            )
        return facts


def _status(status: int | None) -> str:
    if status is None:
        return "exit code: unknown, because the process that watched it was killed"
    if status >= 0:
        return f"exit code: {status}"
    names = {member.value: member.name for member in signal.Signals}
    return f"signal: {names.get(-status, -status)}"
