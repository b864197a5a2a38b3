"""Turn what was seen into findings: one for each cause, whether lint or replay found it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...generator.handlers import Handler
from ..findings import Finding, handler_finding, run_line
from ..rules import RULES
from .stage import Outcome, Stage
from .symptoms import Symptom

_CANNOT_START = (
    *("missing-script", "missing-program", "not-executable", "broken-shebang", "shell-syntax"),
    *("unexpanded-path", "unset-variable"),
)
_BAD_PATH = (*_CANNOT_START, "unquoted-path", "relative-path")
# For a rule of ours, the lint rules that name the same cause more exactly.
_SAME_CAUSE = {
    **dict.fromkeys(("missing-script", "missing-program", "not-executable"), _BAD_PATH),
    **dict.fromkeys(("hook-crashes", "swallowed-error"), _CANNOT_START),
    "unset-variable": ("unset-variable", "inherited-variable"),
    "windows-command": ("windows-command", "windows-exit-code"),
    "hook-times-out": ("timeout-changed",),
    "not-checked": (*_CANNOT_START, "unknown-mcp-server", "inherited-variable"),
}
_MACHINE_WIDE = ("missing-program", "unset-variable")
_SEVERITIES = ("note", "warning", "error")


@dataclass(frozen=True)
class Sighting:
    handler: Handler
    # The script or command in which the cause lies.
    culprit: str
    symptom: Symptom
    payload: str
    options: tuple[str, ...]


def sighting(stage: Stage, outcome: Outcome, symptom: Symptom, *options: str) -> Sighting:
    workspace, handler = stage.workspace, outcome.handler
    culprit = next(filter(None, workspace.blueprint.sources[handler]), handler.label)
    tidied = replace(symptom, message=workspace.tidy(symptom.message), detail=workspace.tidy(symptom.detail))
    return Sighting(handler, culprit, tidied, outcome.probe.name, (*outcome.probe.options(), *options))


def combine(
    linted: Sequence[Finding], sightings: Iterable[Sighting], path: Path, options: Sequence[str]
) -> list[Finding]:
    """`path` and `options` are what every `hookrig run` line needs."""
    findings = list(linted)
    proven: set[int] = set()
    causes: dict[tuple[str, str, str], list[Sighting]] = {}
    for seen in sightings:
        symptom = seen.symptom
        culprit = "" if symptom.rule in _MACHINE_WIDE and symptom.cause else seen.culprit
        causes.setdefault((symptom.rule, symptom.cause, culprit), []).append(seen)
    for group in causes.values():
        new = [_finding(seen, path, options) for seen in group]
        # Every one is tried, because lint may have reported each handler on its own.
        if not [finding for finding in new if _join_lint(findings, len(linted), proven, finding)]:
            findings.append(_for_all(new))
    return findings


def _finding(seen: Sighting, path: Path, options: Sequence[str]) -> Finding:
    symptom = seen.symptom
    finding = handler_finding(
        symptom.rule,
        seen.handler,
        symptom.message,
        symptom.fix,
        severity=symptom.severity or RULES[symptom.rule],
        reproduce=run_line(path, seen.payload, *seen.options, *options),
        detail=symptom.detail or None,
    )
    return replace(finding, on_windows="--windows" in seen.options)


def _join_lint(findings: list[Finding], lint_count: int, proven: set[int], new: Finding) -> bool:
    """Give lint's finding of the same cause the proof, if there is one."""
    rules = _SAME_CAUSE.get(new.rule, (new.rule,))
    linted = findings[:lint_count]
    old = next((each for each in linted if each.handler == new.handler and each.rule in rules), None)
    if old is None or new.severity == "note":
        return old is not None
    severity = max(old.severity, new.severity, key=_SEVERITIES.index)
    # Lint only predicts which payload shows the fault. Its repeats stay alike, so that the report joins them.
    for index, each in enumerate(linted):
        if index not in proven and (each.file, each.rule, each.message) == (old.file, old.rule, old.message):
            proven.add(index)
            findings[index] = replace(
                each, severity=severity, reproduce=new.reproduce, detail=each.detail or new.detail
            )
    return True


def _for_all(findings: list[Finding]) -> Finding:
    first = min(findings, key=lambda finding: (-_SEVERITIES.index(finding.severity), finding.line))
    lines = {finding.line for finding in findings if finding.file == first.file} - {first.line}
    return replace(first, also_at=tuple(sorted(lines)))
