"""Run one event for `hookrig run`, and gather what Codex made of each hook."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from ..contract import context_for_model
from ..isolation.strays import command_lines, find_strays, lasting_strays
from ..isolation.worker import Progress
from ..isolation.workspace import Workspace
from ..results import Kind, Status
from ..rules import RULES, Severity
from .failures import diagnose
from .habits import CHILD_GRACE_SECONDS
from .layouts import LayoutCheck
from .probes import Probe
from .stage import Outcome, Stage
from .survey import PLAIN, SLOW_MS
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
    status: Status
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

    def __call__(self, workspace: Workspace, progress: Progress) -> Explanation:
        with closing(Stage(workspace, hurried=False)) as stage:
            stage.begin(self.layout)
            payload = stage.payload(self.probe)
            if not stage.matching(payload):
                return Explanation([], payload)
            rounds = [self._round(stage, again=bool(done)) for done in range(self.repeat)]
            runs = [run for each in rounds for run in each.runs]
            return replace(
                rounds[-1], runs=runs, written=sorted({name for each in rounds for name in each.written})
            )

    def _round(self, stage: Stage, again: bool) -> Explanation:
        workspace = stage.workspace
        stage.lead_up_to(self.probe, again)
        if self.windows:
            stage.switch_to_powershell()
        known = find_strays(workspace.scratch)
        outcomes, written = stage.play_together(self.probe)
        runs = [_explain(outcome, stage) for outcome in outcomes]
        strays = command_lines(lasting_strays(workspace.scratch, known, CHILD_GRACE_SECONDS))
        if self.layout != PLAIN and not self.windows and self.repeat == 1:
            runs = [self._compared(run, outcome, stage) for run, outcome in zip(runs, outcomes, strict=True)]
        return Explanation(
            runs, outcomes[0].payload, list(written), [workspace.tidy(line) for line in strays]
        )

    def _compared(self, run: ExplainedRun, outcome: Outcome, stage: Stage) -> ExplainedRun:
        """Say what the hook fails to do in this layout, which its reply alone may not show."""
        if any(remark.severity != "note" for remark in run.remarks) or outcome.output.timed_out:
            return run
        layouts = LayoutCheck(replace(stage, hurried=True), thorough=False)
        symptom = layouts.explain(
            outcome.handler, self.probe, self.layout, outcome.output.duration_ms > SLOW_MS
        )
        return replace(run, remarks=[*run.remarks, _remark(symptom, stage)]) if symptom else run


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
