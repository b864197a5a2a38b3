"""Find what is wrong with hooks by reading them. Nothing is run and nothing is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...generator.events import PINNED_VERSION, format_version
from ...generator.handlers import Handler
from ...generator.hookfile import HookFile
from ...generator.matchers import handler_matches
from ..findings import Finding, handler_finding, run_line
from ..rules import RULES
from ..targets import Target
from .handlers import event_payloads, handler_faults
from .layers import set_findings

# The layout in which a rule's fault shows, where the plain one hides it.
_LAYOUTS = {"relative-path": "subfolder", "unquoted-path": "spaces", "unset-variable": "codex-home-unset"}
# Running one event on this system would not show these.
_NOT_SHOWN = ("timeout-in-milliseconds", "windows-exit-code", "unused-matcher-name", "over-limit")


def lint_targets(targets: Sequence[Target]) -> list[Finding]:
    named = [file.path for target in targets for file in target.files]
    findings: list[Finding] = []
    for target in targets:
        for file in target.files:
            findings += _file_findings(file, target)
        findings += set_findings(target, named)
    return list(dict.fromkeys(findings))


def _file_findings(file: HookFile, target: Target) -> Iterator[Finding]:
    for problem in file.problems:
        is_shown = problem.drops not in ("key", "nothing") and problem.rule not in _NOT_SHOWN
        line = _reproduce(file, target, problem.rule, None) if is_shown else None
        yield Finding(
            problem.rule, RULES[problem.rule], file.path, problem.line, problem.message, problem.fix, line
        )
    for handler in file.handlers:
        for key, fault in handler_faults(handler, target):
            finding = handler_finding(fault.rule, handler, fault.message, fault.fix, severity=fault.severity)
            on_windows = key == "commandWindows"
            is_shown = finding.is_problem and fault.rule not in _NOT_SHOWN
            line = _reproduce(file, target, fault.rule, handler, on_windows) if is_shown else None
            number = file.key_lines[handler].get(key, handler.line)
            yield replace(finding, line=number, reproduce=line, on_windows=on_windows)


def _reproduce(
    file: HookFile, target: Target, rule: str, handler: Handler | None, on_windows: bool = False
) -> str | None:
    payloads = event_payloads(handler.event if handler else "UserPromptSubmit", target.version)
    names = [name for name, payload in payloads.items() if not handler or handler_matches(handler, payload)]
    if rule in ("matcher-never-matches", "unknown-tool"):
        names = list(payloads)
    options = ["--layout", _LAYOUTS[rule]] if rule in _LAYOUTS else []
    options += ["--windows"] if on_windows else []
    if target.version != PINNED_VERSION:
        options += ["--codex-version", format_version(target.version)]
    return run_line(file.path, names[0], *options) if names else None
