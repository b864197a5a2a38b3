"""Run a piece of work on an isolated copy of a hook set, and remove the copy afterwards."""

import signal
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from ..errors import HarnessError
from ..targets import Target
from .blueprint import Blueprint, draw_blueprint
from .policy import Isolation, Mechanism, Policy
from .watch import remove
from .worker import Progress, run_confined
from .workspace import Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class Limits:
    network: bool = False
    # None picks the strongest that works here.
    mechanism: Mechanism | None = None
    # The real Codex, where the work starts it.
    codex: Path | None = None


@dataclass
class _Job(Generic[T]):
    work: Callable[[Workspace, Progress], T]
    blueprint: Blueprint
    policy: Policy

    def __call__(self, isolation: Isolation, progress: Progress) -> T:
        try:
            workspace = Workspace(self.blueprint, self.policy, isolation)
        except OSError as error:
            raise HarnessError(f"cannot copy the hooks' files to {self.policy.scratch}: {error}") from error
        return self.work(workspace, progress)


def run_isolated(
    target: Target,
    work: Callable[[Workspace, Progress], T],
    result_type: type[T],
    limits: Limits,
    progress: Progress = lambda label, done, total: None,
) -> tuple[T, Isolation]:
    """Call `work`, which must be picklable, in a confined process."""
    blueprint = draw_blueprint(target, limits.network)
    scratch = Path(tempfile.mkdtemp(prefix="hookrig-")).resolve()
    # A cancelled CI job gets SIGTERM, and should leave no more behind than Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        policy = blueprint.policy(scratch, limits.network, loopback=limits.codex is not None)
        if limits.codex:
            policy = replace(policy, originals=(*policy.originals, limits.codex.resolve()))
        policy.private_temp.mkdir()
        return run_confined(_Job(work, blueprint, policy), result_type, policy, limits.mechanism, progress)
    finally:
        remove(scratch)
        signal.signal(signal.SIGTERM, previous)
