"""The options and the output that `lint` and `check` share."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from ..generator.events import PINNED_VERSION, Version, format_version, parse_version
from .errors import HarnessError
from .findings import Finding, merge_repeats
from .report_formats import github_report, json_report, junit_report
from .report_terminal import terminal_report
from .targets import Target

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
JunitOption = Annotated[
    Path | None,
    typer.Option("--junit", metavar="FILE", help="Also write a JUnit XML report.", dir_okay=False),
]
GithubOption = Annotated[
    bool | None,
    typer.Option(
        "--github/--no-github", help="Print GitHub annotations too. On by default under GitHub Actions."
    ),
]
IgnoreOption = Annotated[
    list[str] | None, typer.Option("--ignore", metavar="RULE", help="Leave out a rule. Repeatable.")
]
CodexVersionOption = Annotated[
    str, typer.Option("--codex-version", metavar="VERSION", help="The Codex version whose rules apply.")
]
DEFAULT_VERSION = format_version(PINNED_VERSION)


def supported_version(text: str) -> Version:
    try:
        version = parse_version(text)
    except ValueError as error:
        raise HarnessError(str(error)) from error
    if version < PINNED_VERSION:
        raise HarnessError(f"Codex {text} is too old; hookrig knows {DEFAULT_VERSION} and later")
    return version


@contextmanager
def usage_errors() -> Iterator[None]:
    """Turn a HarnessError into one line on stderr and exit status 2."""
    try:
        yield
    except HarnessError as error:
        typer.echo(f"hookrig: {error}", err=True)
        raise typer.Exit(2) from error


def report(
    command: str,
    targets: Sequence[Target],
    findings: Sequence[Finding],
    *,
    as_json: bool = False,
    junit: Path | None = None,
    github: bool | None = None,
    summary: str = "",
    extra: Mapping[str, Any] | None = None,
) -> int:
    """Print the findings and return the exit status: 1 for any error or warning.

    `summary` is added to the terminal report's last line, and `extra` to the JSON document.
    """
    findings = sorted(dict.fromkeys(findings), key=lambda finding: (finding.file, finding.line))
    if as_json:
        typer.echo(json_report(targets, merge_repeats(findings), extra or {}))
    else:
        colour = False if os.environ.get("NO_COLOR") else None
        typer.echo(terminal_report(targets, merge_repeats(findings), summary), color=colour)
    if github or (github is None and not as_json and os.environ.get("GITHUB_ACTIONS") == "true"):
        # The runner reads annotations from either stream, and stdout is the document's alone.
        typer.echo(github_report(findings), nl=False, err=as_json)
    if junit:
        try:
            junit.parent.mkdir(parents=True, exist_ok=True)
            junit.write_bytes(junit_report(command, targets, findings))
        except OSError as error:
            raise HarnessError(f"cannot write {junit}: {error.strerror}") from error
    return int(any(finding.is_problem for finding in findings))
