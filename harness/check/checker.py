"""Lint a set of hooks, replay it in isolation, and return the findings of both."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ...generator.events import PINNED_VERSION, format_version
from ...generator.handlers import Handler
from ..findings import Finding
from ..isolation.policy import Isolation
from ..isolation.session import Limits, run_isolated
from ..isolation.worker import Progress
from ..isolation.workspace import Workspace
from ..lint import lint_targets
from ..sandbox import LAYOUTS, NO_REPOSITORY, find_layout
from ..targets import Target
from .foreign import foreign_variables, misread_payloads
from .habits import endless_stop, missed_budget, stray_children
from .hidden_errors import caught_everywhere, contention, muted_crashes
from .layouts import BUSIEST_LAYOUTS, LayoutCheck
from .sightings import Sighting, combine
from .stage import Stage
from .survey import PLAIN, Survey, confirmed_faults, survey_handler
from .windows import can_try_windows, windows_faults

# The order of a turn, so that each hook finds the state that earlier ones keep.
_TURN = (
    *("SessionStart", "UserPromptSubmit", "PreModelRequest", "PostModelRequest", "SubagentStart"),
    *("PreToolUse", "PermissionRequest", "PostToolUse", "PreCompact", "PostCompact"),
    *("SubagentStop", "Stop", "Interrupt", "SessionEnd"),
)


@dataclass(frozen=True)
class Replays:
    sightings: list[Sighting]
    runs: int


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]
    runs: int = 0
    # None when there was nothing to run.
    isolation: Isolation | None = None


@dataclass(frozen=True)
class Check:
    budget_ms: float | None = None
    thorough: bool = False

    def __call__(self, workspace: Workspace, progress: Progress) -> Replays:
        with closing(Stage(workspace)) as stage:
            return Replays(list(self._sightings(stage, progress)), stage.runs)

    def _sightings(self, stage: Stage, progress: Progress) -> Iterator[Sighting]:
        handlers = sorted(stage.workspace.blueprint.target.handlers, key=lambda each: _TURN.index(each.event))
        others = list(dict.fromkeys(name for name in (*BUSIEST_LAYOUTS, *LAYOUTS) if name != PLAIN))
        if stage.workspace.blueprint.target.kind in ("home", "plugin"):
            others.append(NO_REPOSITORY)
        total = 2 * len(handlers) + len(others)
        layouts = LayoutCheck(stage, self.thorough)
        stage.begin(PLAIN)
        surveys = []
        for done, handler in enumerate(handlers):
            progress(_label(handler), done, total)
            surveys.append(survey_handler(stage, handler))
            layouts.remember(surveys[-1])
        for done, layout in enumerate(others, len(handlers)):
            progress(find_layout(layout).description, done, total)
            yield from layouts.check(layout, surveys)
        for done, survey in enumerate(surveys, total - len(handlers)):
            progress(_label(survey.handler), done, total)
            yield from self._examine(stage, survey, layouts)

    def _examine(self, stage: Stage, survey: Survey, layouts: LayoutCheck) -> Iterator[Sighting]:
        yield from confirmed_faults(stage, survey)
        yield from endless_stop(stage, survey)
        yield from stray_children(stage, survey)
        yield from muted_crashes(stage, survey)
        yield from caught_everywhere(stage, survey)
        yield from contention(stage, survey)
        yield from misread_payloads(stage, survey)
        yield from foreign_variables(stage, survey)
        if self.budget_ms is not None:
            yield from missed_budget(stage, survey, self.budget_ms)
        if survey.handler.command_windows and can_try_windows():
            yield from windows_faults(
                stage, survey, PLAIN if layouts.is_broken(survey.handler, "spaces") else "spaces"
            )


def _label(handler: Handler) -> str:
    return f"{handler.event}, line {handler.line}"


def check_target(target: Target, path: Path, check: Check, limits: Limits, progress: Progress) -> Checked:
    """`path` is what `hookrig run` needs to find the same hooks."""
    linted = lint_targets([target])
    if not target.handlers:
        return Checked(linted)
    replays, isolation = run_isolated(target, check, Replays, limits, progress)
    options = ["--allow-network"] if limits.network else []
    if target.version != PINNED_VERSION:
        options += ["--codex-version", format_version(target.version)]
    return Checked(combine(linted, replays.sightings, path, options), replays.runs, isolation)
