"""Run one event for `hookrig run`, and gather what Codex made of each hook."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from ..contract import context_for_model
from ..isolation.strays import command_lines, find_strays, lasting_strays
from ..isolation.watch import Activity
from ..isolation.worker import Progress
from ..isolation.workspace import Workspace
from ..results import Kind, Status, Unreported
from ..rules import RULES, Severity
from .failures import diagnose
from .foreign import misread_payloads
from .habits import CHILD_GRACE_SECONDS, endless_stop, stray_children
from .hidden_errors import caught_everywhere, locked_out, logs_a_slip, muted_crashes
from .layouts import LayoutCheck
from .probes import Probe
from .stage import Outcome, Stage
from .survey import PLAIN, Survey, survey_handler
from .symptoms import Symptom

MAX_SHOWN = 100_000


@dataclass(frozen=True)
class Said:
    kind: Kind
    text: str


@dataclass(frozen=True)
class Remark:
    rule: str
    severity: Severity
    message: str
    fix: str


@dataclass(frozen=True)
class ExplainedRun:
    event: str
    command: str
    status: Status | Unreported
    entries: list[Said]
    duration_ms: float
    # Whether the handler is async, so that Codex does not wait for it.
    background: bool = False
    # The context as the model gets it, after any cut.
    context: list[str] = field(default_factory=list)
    # The real Codex reports none of the rest.
    exit_code: int | None = None
    stdout: str | None = None
    stderr: str | None = None
    updated_input: Any = None
    allowed: bool = False
    # PostToolUse: the text that replaces the tool's output.
    replacement: str | None = None
    remarks: list[Remark] = field(default_factory=list)


@dataclass(frozen=True)
class Explanation:
    runs: list[ExplainedRun]
    payload: dict[str, Any] | None = None
    written: list[str] = field(default_factory=list)
    left_running: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ReplayOne:
    probe: Probe
    layout: str = PLAIN
    repeat: int = 1
    windows: bool = False
    at_once: bool = False

    def __call__(self, workspace: Workspace, progress: Progress) -> Explanation:
        with closing(Stage(workspace, hurried=False)) as stage:
            stage.begin(self.layout)
            payload = stage.payload(self.probe)
            if not stage.matching(payload):
                return Explanation([], payload)
            if self.at_once:
                return self._overlapping(stage)
            rounds = [self._round(stage, done) for done in range(self.repeat)]
            runs = [run for each in rounds for run in each.runs]
            return replace(
                rounds[-1], runs=runs, written=sorted({name for each in rounds for name in each.written})
            )

    def _prepare(self, stage: Stage, again: bool) -> None:
        stage.lead_up_to(self.probe, again)
        if self.windows:
            stage.switch_to_powershell()

    def _overlapping(self, stage: Stage) -> Explanation:
        self._prepare(stage, again=False)
        stage.workspace.activity()
        outcomes = stage.play_at_once(stage.matching(stage.payload(self.probe)), self.probe, self.repeat)
        runs = [_explain(outcome, stage) for outcome in outcomes]
        for index, symptom in enumerate(map(locked_out, outcomes)):
            if symptom:
                runs[index] = replace(runs[index], remarks=[_remark(symptom, stage)])
        return Explanation(runs, outcomes[0].payload, sorted(stage.workspace.activity().written))

    def _round(self, stage: Stage, done: int) -> Explanation:
        workspace = stage.workspace
        self._prepare(stage, again=bool(done))
        known = find_strays(workspace.scratch)
        outcomes, written = stage.play_together(self.probe)
        runs = [_explain(outcome, stage) for outcome in outcomes]
        strays = command_lines(lasting_strays(workspace.scratch, known, CHILD_GRACE_SECONDS))
        if not self.windows and done == self.repeat - 1:
            seen = Activity(written=written)
            surveys = [
                Survey(each.handler, [each], activity=seen, left_children=bool(strays)) for each in outcomes
            ]
            runs = [self._examined(run, survey, stage) for run, survey in zip(runs, surveys, strict=True)]
        return Explanation(
            runs, outcomes[0].payload, list(written), [workspace.tidy(line) for line in strays]
        )

    def _examined(self, run: ExplainedRun, survey: Survey, stage: Stage) -> ExplainedRun:
        """Say what is wrong with the hook, where its reply alone may not show that."""
        if any(remark.severity != "note" for remark in run.remarks) or survey.outcomes[0].output.timed_out:
            return run
        symptom = next(filter(None, self._unseen(survey, replace(stage, hurried=True))), None)
        return replace(run, remarks=[*run.remarks, _remark(symptom, stage)]) if symptom else run

    def _unseen(self, survey: Survey, stage: Stage) -> Iterator[Symptom | None]:
        handler, (outcome,) = survey.handler, survey.outcomes
        if self.layout != PLAIN:
            if self.repeat == 1:
                yield LayoutCheck(stage, thorough=False).explain(handler, self.probe, self.layout)
            return
        finders = [misread_payloads, muted_crashes, stray_children]
        if self.repeat > 1 and outcome.payload.get("stop_hook_active") and not outcome.is_silent:
            finders.append(endless_stop)
        yield from (seen.symptom for finder in finders for seen in finder(stage, survey))
        if logs_a_slip(outcome):
            yield from (seen.symptom for seen in caught_everywhere(stage, survey_handler(stage, handler)))


def _explain(outcome: Outcome, stage: Stage) -> ExplainedRun:
    handler, output, verdict = outcome.handler, outcome.output, outcome.verdict
    undo = stage.workspace.redirects.undo
    return ExplainedRun(
        event=handler.event,
        command=handler.label,
        status=verdict.status,
        entries=[Said(kind, undo(text)) for kind, text in verdict.entries],
        duration_ms=round(output.duration_ms, 1),
        background=handler.is_async,
        context=[undo(text) for text in context_for_model(handler, verdict)],
        exit_code=output.exit_code,
        stdout=undo(output.stdout[:MAX_SHOWN]),
        stderr=undo(output.stderr[-MAX_SHOWN:]),
        updated_input=verdict.updated_input,
        allowed=verdict.allowed,
        replacement=verdict.replacement if handler.event == "PostToolUse" else None,
        remarks=[_remark(symptom, stage) for symptom in diagnose(outcome, stage)],
    )


def _remark(symptom: Symptom, stage: Stage) -> Remark:
    severity = symptom.severity or RULES[symptom.rule]
    return Remark(symptom.rule, severity, stage.workspace.tidy(symptom.message), symptom.fix)
