"""What both engines return, in Codex's own words."""

import json
from copy import copy
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any, Literal, NamedTuple

from .launch import Output
from .normalise import normalise
from .sandbox import Sandbox

MAX_REPORTED = 4000

Status = Literal["completed", "failed", "blocked", "stopped"]
# A SessionEnd hook that the real Codex ran, closing the thread before it said how the hook ended.
Unreported = Literal["unreported"]
Kind = Literal["context", "warning", "feedback", "stop", "error"]


class Entry(NamedTuple):
    """`context` and `feedback` reach the model; `warning`, `stop` and `error` are for the user."""

    kind: Kind
    text: str


@dataclass(frozen=True)
class HookRun:
    """One handler, run for one event."""

    event: str
    command: str
    status: Status | Unreported
    entries: list[Entry]
    duration_ms: float
    # Codex reports neither of these, so they are None under the Codex engine.
    payload: dict[str, Any] | None = field(default=None, compare=False)
    output: Output | None = field(default=None, compare=False)

    def describe(self) -> str:
        """Everything known about the run, for a failure report."""
        facts = {"command": self.command}
        if self.payload is not None:
            facts["payload"] = json.dumps(self.payload, ensure_ascii=False)
        if output := self.output:
            facts |= {"exit code": str(output.exit_code), "stdout": output.stdout, "stderr": output.stderr}
        lines = [
            _labelled(name, text[:MAX_REPORTED]) for name, text in (*facts.items(), *self.entries) if text
        ]
        return "\n".join([f"{self.event}: {self.status} in {self.duration_ms:.0f} ms", *lines])


@dataclass
class Step:
    """Everything that happened between two moments at which the model or the user acts."""

    runs: list[HookRun] = field(default_factory=list)
    background: list[HookRun] = field(default_factory=list)
    model_input: list[str] = field(default_factory=list)
    tool_output: str | None = None
    # Whether the model is waiting to act. If not, the turn is over.
    turn_open: bool = False


# Not a dataclass: syrupy would write out its fields, paths and timings included, instead of its repr.
class Result:
    """What one step of a scenario caused. Compare it with a syrupy snapshot, or read its parts."""

    def __init__(self, step: Step, written: list[str], sandbox: Sandbox) -> None:
        self.runs = step.runs
        # The texts that are new in the model's next request; none when the step ended the turn.
        self.model_input = step.model_input
        # What the model got back from the tool that it called.
        self.tool_output = step.tool_output
        # Runs of `async` handlers. Codex does not report them, so only the replay engine fills this.
        self.background = step.background
        # The files that changed in the sandbox, as `<project>/notes.txt`, without Codex's own.
        self.written = written
        self.sandbox = sandbox

    @property
    def blocked(self) -> bool:
        return any(run.status == "blocked" for run in self.runs)

    @property
    def stopped(self) -> bool:
        return any(run.status == "stopped" for run in self.runs)

    @property
    def failed(self) -> bool:
        return any(run.status == "failed" for run in self.runs)

    @property
    def context(self) -> str:
        """The context that hooks gave the model, joined by line ends."""
        return self._text("context")

    @property
    def feedback(self) -> str:
        """The reasons that hooks gave for blocking."""
        return self._text("feedback")

    @property
    def warnings(self) -> str:
        """The `systemMessage` texts, which the user sees and the model does not."""
        return self._text("warning")

    def model_received(self, text: str) -> bool:
        return any(text in received for received in self.model_input)

    def only(self, *events: str) -> "Result":
        """The same result with the runs of these events alone."""
        narrowed = copy(self)
        narrowed.runs = [run for run in self.runs if run.event in events]
        return narrowed

    def _text(self, kind: Kind) -> str:
        return "\n".join(entry.text for run in self.runs for entry in run.entries if entry.kind == kind)

    def __repr__(self) -> str:
        """The snapshot. Each engine words errors its own way, so an error's text is left out."""
        lines = []
        for run in self.runs:
            lines.append(f"{run.event}: {run.status}")
            for kind, text in run.entries:
                lines.append("  error" if kind == "error" else _labelled(kind, normalise(text, self.sandbox)))
        return "\n".join(lines) or "no hook ran"


def _labelled(label: str, text: str) -> str:
    text = text.rstrip("\n")
    return f"  {label}:\n{indent(text, '    ')}" if "\n" in text else f"  {label}: {text}".rstrip()
