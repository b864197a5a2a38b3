"""Say what one event led to: for Codex, for the model and for the user."""

import json
from collections.abc import Iterator, Sequence

from typer import style

from ..report_terminal import printable
from .explanation import ExplainedRun, Explanation

MAX_LINES = 20

_COLOURS = {"completed": "green", "failed": "red"}
_BLOCKED = {
    "UserPromptSubmit": "drops the prompt",
    "PreToolUse": "denies the call",
    "PermissionRequest": "denies the request",
    "PostToolUse": "replaces the tool's output",
    "Stop": "makes the model go on",
    "SubagentStop": "makes the subagent go on",
}


def codex_does(event: str, runs: Sequence[ExplainedRun]) -> str:
    deciding = [run for run in runs if not run.background]
    statuses = {run.status for run in deciding}
    if "stopped" in statuses:
        return _BLOCKED[event] if event == "PostToolUse" else "ends the turn"
    if "blocked" in statuses:
        return _BLOCKED[event]
    if rewritten := [run.updated_input for run in deciding if run.updated_input is not None]:
        return f"runs the call with {json.dumps(rewritten[-1], ensure_ascii=False)}"
    if event == "PermissionRequest":
        return "approves the request" if any(run.allowed for run in deciding) else "asks the user"
    return {"PreToolUse": "runs the call", "Stop": "ends the turn"}.get(event, "goes on")


def model_sees(event: str, runs: Sequence[ExplainedRun]) -> list[str]:
    statuses = {run.status for run in runs if not run.background}
    if event != "PostToolUse" and (
        "stopped" in statuses or (event == "UserPromptSubmit" and "blocked" in statuses)
    ):
        return []
    texts = [text for run in runs for text in run.context]
    for run in (run for run in runs if not run.background):
        kinds = ("feedback", "stop") if event == "PostToolUse" else ("feedback",)
        reasons = (
            [run.replacement]
            if run.replacement
            else [each.text for each in run.entries if each.kind in kinds]
        )
        texts += [
            f"Command blocked by PreToolUse hook: {text}" if event == "PreToolUse" else text
            for text in reasons
        ]
    return texts


def user_sees(runs: Sequence[ExplainedRun]) -> list[str]:
    """Codex reports these to its front end. It reports nothing about an async hook."""
    shown = (entry for run in runs if not run.background for entry in run.entries)
    return [f"{entry.kind}: {entry.text}" for entry in shown if entry.kind != "context"]


def terminal_explanation(event: str, explanation: Explanation, problems: Sequence[str]) -> str:
    runs = explanation.runs
    blocks = [style(printable(problem), fg="red") for problem in problems]
    blocks += ["\n".join(_run_lines(run)) for run in runs] or [f"No hook runs for this {event} payload."]
    rows = [
        ("Codex", codex_does(event, runs)),
        ("model sees", "\n".join(model_sees(event, runs)) or "nothing from hooks"),
        ("user sees", "\n".join(user_sees(runs)) or "nothing"),
        ("written", "\n".join(explanation.written)),
        ("left running", "\n".join(explanation.left_running)),
    ]
    return "\n\n".join([*blocks, "\n".join(line for label, text in rows for line in _row(label, text))])


def _run_lines(run: ExplainedRun) -> Iterator[str]:
    status = style(run.status, fg=_COLOURS.get(run.status, "yellow"), bold=True)
    manner = ", in the background" if run.background else ""
    code = "" if run.exit_code is None else f", exit code {run.exit_code}"
    yield f"{style(run.event, bold=True)} {status} ({run.duration_ms:.0f} ms{code}{manner})"
    rows = [("command", run.command), ("stdout", run.stdout or ""), ("stderr", run.stderr or "")]
    for remark in run.remarks:
        rows += [(remark.severity, f"[{remark.rule}] {remark.message}"), ("fix", remark.fix)]
    for label, text in rows:
        yield from _row(label, text)


def _row(label: str, text: str) -> Iterator[str]:
    lines = text.strip("\r\n").splitlines()
    if len(lines) > MAX_LINES:
        half = MAX_LINES // 2
        lines[half:-half] = [f"... {len(lines) - MAX_LINES} more lines; --json has them all"]
    for number, line in enumerate(lines):
        shown = printable(line[:1000]) + "..." * (len(line) > 1000)
        yield f"{style(f'{label * (not number):>12}', dim=True)}  {shown}"
