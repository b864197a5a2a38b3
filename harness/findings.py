"""One thing that is wrong with a set of hooks, and which of those the user wants to hear about."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from ..generator.codex_config import table
from ..generator.handlers import Handler
from ..generator.problems import closest
from ..generator.quoting import posix_command, powershell_string
from ..hooks.toml_files import read_toml
from .errors import HarnessError
from .rules import LINT_RULES, RULES, Severity


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    file: Path
    line: int
    message: str
    fix: str
    # A `hookrig run` line that shows the fault, where running something can.
    reproduce: str | None = None
    # The handler at fault, where there is one.
    handler: Handler | None = None
    # Evidence such as the end of a traceback; it may have several lines.
    detail: str | None = None
    # Further lines of the same file that have this very fault.
    also_at: tuple[int, ...] = ()
    # Whether the fault is in the handler's `commandWindows`.
    on_windows: bool = False

    @property
    def command(self) -> str | None:
        """What the handler at fault runs."""
        if self.handler is None:
            return None
        return self.handler.command_windows if self.on_windows else self.handler.label

    @property
    def is_problem(self) -> bool:
        return self.severity != "note"


def handler_finding(
    rule: str,
    handler: Handler,
    message: str,
    fix: str,
    *,
    severity: Severity | None = None,
    reproduce: str | None = None,
    detail: str | None = None,
) -> Finding:
    """A finding at the handler's line, with the rule's usual severity unless another is given."""
    severity = severity or RULES[rule]
    return Finding(rule, severity, handler.source, handler.line, message, fix, reproduce, handler, detail)


def merge_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for a cause that several handlers of a file share, such as their one missing script."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        cause = (finding.file, finding.rule, finding.severity, finding.message, finding.fix, finding.detail)
        # What a run found is about that hook alone, however alike two messages are.
        groups.setdefault(cause if finding.rule in LINT_RULES else finding, []).append(finding)
    return [
        replace(
            first, also_at=tuple(sorted({*first.also_at, *(each.line for each in others)} - {first.line}))
        )
        for first, *others in groups.values()
    ]


def shown_path(path: Path) -> str:
    """Relative to the current folder when it lies below it."""
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def run_line(path: Path, payload: str, *options: str) -> str:
    """The `hookrig run` line for one payload, quoted for this system's shell."""
    words = ["run", shown_path(path), "--payload", payload, *options]
    if os.name != "nt":
        return f"hookrig {posix_command(words)}"
    plain = [word if word.replace("-", "").isalnum() else powershell_string(word) for word in words]
    return " ".join(["hookrig", *plain])


def without_ignored(findings: Iterable[Finding], also: Sequence[str] = ()) -> list[Finding]:
    """Drop the rules in `also`, and those that the pyproject.toml above each finding's file ignores."""
    _check_names(list(also), "--ignore")
    ignored: dict[Path, set[str]] = {}
    kept = []
    for finding in findings:
        if finding.file not in ignored:
            ignored[finding.file] = ignored_rules(finding.file) | set(also)
        if finding.rule not in ignored[finding.file]:
            kept.append(finding)
    return kept


def ignored_rules(file: Path) -> set[str]:
    """From the nearest pyproject.toml that has a [tool.hookrig] table."""
    for folder in file.parents:
        path = folder / "pyproject.toml"
        try:
            settings = table(read_toml(str(path)), "tool", "hookrig")
        except (OSError, ValueError) as error:
            raise HarnessError(f"cannot read which rules to ignore: {error}") from error
        if settings:
            rules = _check_names(settings.get("ignore", []), f"tool.hookrig.ignore in {path}")
            for pattern, names in table(settings, "per-file-ignores").items():
                listed = _check_names(names, f"tool.hookrig.per-file-ignores in {path}")
                if fnmatch(file.relative_to(folder).as_posix(), pattern):
                    rules |= listed
            return rules
    return set()


def _check_names(names: object, where: str) -> set[str]:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise HarnessError(f'{where} must list rule names, such as ["relative-path"]')
    for name in names:
        if name not in RULES:
            meant = closest(name, RULES)
            hint = f"did you mean {meant}?" if meant else "a report gives each finding's rule in brackets"
            raise HarnessError(f"{where} names {name!r}, which is not a rule; {hint}")
    return set(names)
