"""Run a job in a process that the OS confines as far as it can.

One process is confined, and every hook descends from it, so isolation adds nothing to a hook's time.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar

import msgspec

from ..errors import HarnessError
from ..processes import kill_tree
from . import seatbelt
from .environment import worker_environment
from .policy import Isolation, Mechanism, Policy
from .strays import end_strays

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

# Called with what is being done, the steps finished and the steps in all.
Progress = Callable[[str, int, int], None]


class Job(Protocol[T_co]):
    def __call__(self, isolation: Isolation, progress: Progress, /) -> T_co: ...


class _Ready(msgspec.Struct, tag=True):
    isolation: Isolation


class _Step(msgspec.Struct, tag=True):
    label: str
    done: int
    total: int


class _Failed(msgspec.Struct, tag=True):
    reason: str


class _Finished(msgspec.Struct, tag=True):
    result: Any


class _Unavailable(HarnessError):
    pass


def _candidates() -> list[Mechanism]:
    offered = {"linux": [Mechanism.NAMESPACES, Mechanism.LANDLOCK], "darwin": [Mechanism.SEATBELT]}
    return [*offered.get(sys.platform, []), Mechanism.NONE]


def run_confined(
    job: Job[T], result_type: type[T], policy: Policy, wanted: Mechanism | None, progress: Progress
) -> tuple[T, Isolation]:
    """The job's result, under the `wanted` mechanism or else the strongest that works here."""
    reason = "this OS does not have it"
    for mechanism in [candidate for candidate in _candidates() if wanted in (None, candidate)]:
        try:
            result, isolation = _run_worker(job, policy, mechanism, progress)
        except _Unavailable as error:
            reason = str(error)
        else:
            return msgspec.convert(result, result_type, dec_hook=lambda _, text: Path(text)), isolation
    if wanted:
        raise HarnessError(
            f"cannot isolate with {wanted}: {reason}. Leave out --isolation to use what works."
        )
    raise HarnessError(f"the process that runs the hooks did not start: {reason}")


def _run_worker(
    job: Job[T], policy: Policy, mechanism: Mechanism, progress: Progress
) -> tuple[Any, Isolation]:
    prefix = seatbelt.command_prefix(policy) if mechanism is Mechanism.SEATBELT else []
    argv = [*prefix, sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    with tempfile.TemporaryFile(dir=policy.scratch) as errors, tempfile.TemporaryFile() as orders:
        pickle.dump((mechanism, policy), orders)
        pickle.dump(job, orders)
        orders.seek(0)
        try:
            worker = subprocess.Popen(
                argv,
                stdin=orders,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=policy.scratch,
                env=worker_environment(policy.scratch),
                start_new_session=True,
            )
        except OSError as error:
            raise _Unavailable(str(error)) from error
        with worker:
            try:
                assert worker.stdout
                answer = _listen(worker.stdout, errors, progress)
                with suppress(subprocess.TimeoutExpired):
                    worker.wait(2)
                return answer
            finally:
                if worker.poll() is None:
                    kill_tree(worker.pid)
                end_strays(policy.scratch)


def _listen(messages: IO[bytes], errors: IO[bytes], progress: Progress) -> tuple[Any, Isolation]:
    # Hooks may be able to write to this pipe, so what comes back is JSON and never a pickle.
    decoder = msgspec.json.Decoder(_Ready | _Step | _Failed | _Finished)
    isolation: Isolation | None = None
    for line in messages:
        match decoder.decode(line):
            case _Ready() as ready:
                isolation = ready.isolation
            case _Step(label, done, total):
                progress(label, done, total)
            case _Failed(reason):
                raise HarnessError(reason)
            case _Finished(result) if isolation:
                return result, isolation
    errors.seek(0)
    last_words = errors.read().decode(errors="replace").strip()
    if isolation:
        raise HarnessError(
            f"the process that runs the hooks ended early; a hook may have killed it\n{last_words}"
        )
    raise _Unavailable(last_words.rpartition("\n")[2])


def _confine(mechanism: Mechanism, policy: Policy) -> Isolation:
    read_only = mechanism is not Mechanism.NONE
    offline = read_only and not policy.network
    if sys.platform == "linux" and mechanism is Mechanism.NAMESPACES:
        from . import namespaces

        namespaces.confine(policy)
    elif sys.platform == "linux" and mechanism is Mechanism.LANDLOCK:
        from . import landlock

        landlock.confine(policy)
        offline = offline and landlock.can_block_network(policy)
    return Isolation(mechanism, read_only, offline)


def _plain(value: object) -> str:
    if not isinstance(value, os.PathLike):
        raise NotImplementedError(type(value))
    return str(value)


def _send(message: msgspec.Struct) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(message, enc_hook=_plain) + b"\n")
    sys.stdout.buffer.flush()


def serve() -> None:
    """The worker's side. The job is loaded only once the process is confined."""
    isolation = _confine(*pickle.load(sys.stdin.buffer))
    _send(_Ready(isolation))
    job = pickle.load(sys.stdin.buffer)
    # The pipe breaks when the user has gone.
    with suppress(BrokenPipeError):
        try:
            _send(_Finished(job(isolation, lambda *step: _send(_Step(*step)))))
        except HarnessError as error:
            _send(_Failed(str(error)))
