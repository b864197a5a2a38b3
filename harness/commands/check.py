"""`hookrig check`: lint hooks, then replay them in every layout."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..check.checker import Check, Checked, check_target
from ..findings import without_ignored
from ..isolation.session import Limits
from ..isolation.worker import Progress
from ..report import (
    DEFAULT_VERSION,
    CodexVersionOption,
    GithubOption,
    IgnoreOption,
    JsonOption,
    JunitOption,
    report,
    supported_version,
    usage_errors,
)
from ..report_terminal import counted
from ..targets import Target, find_targets
from .isolation_options import PATH_HELP, IsolationOption, NetworkOption


def check(
    path: Annotated[Path | None, typer.Argument(help=f"{PATH_HELP} By default, the current project.")] = None,
    budget_ms: Annotated[
        float | None, typer.Option(min=0, metavar="MS", help="Report a hook that takes longer than this.")
    ] = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Replay every payload in every layout, however long it takes.")
    ] = False,
    allow_network: NetworkOption = False,
    isolation: IsolationOption = None,
    codex_version: CodexVersionOption = DEFAULT_VERSION,
    ignore: IgnoreOption = None,
    as_json: JsonOption = False,
    junit: JunitOption = None,
    github: GithubOption = None,
) -> None:
    """Run hooks on an isolated copy, with real payloads and awkward paths, and report what goes wrong."""
    with usage_errors():
        targets = find_targets(path, supported_version(codex_version))
        # A misspelt rule is refused now, not after the replay.
        without_ignored([], ignore or ())
        settings, limits = Check(budget_ms, thorough), Limits(allow_network, isolation)
        with _progress_bar() as progress:
            results = [
                check_target(target, _path_to(target, targets, path), settings, limits, progress)
                for target in targets
            ]
        findings = without_ignored(
            [finding for result in results for finding in result.findings], ignore or ()
        )
        summary, extra = _summary(results)
        status = report(
            "check",
            targets,
            findings,
            as_json=as_json,
            junit=junit,
            github=github,
            summary=summary,
            extra=extra,
        )
    raise typer.Exit(status)


def _path_to(target: Target, targets: list[Target], given: Path | None) -> Path:
    return target.root if len(targets) > 1 and target.kind == "plugin" else (given or Path()).absolute()


def _summary(results: list[Checked]) -> tuple[str, dict[str, object]]:
    runs = sum(result.runs for result in results)
    isolation = next((result.isolation for result in results if result.isolation), None)
    text = f"{counted(runs, 'run')} {isolation.describe()}." if isolation else ""
    return text, {"runs": runs, "isolation": isolation and asdict(isolation)}


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda label, done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.TimeElapsedColumn(), progress.TextColumn("{task.description}"))
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("copying", total=None)
        yield lambda label, done, total: bar.update(task, description=label, completed=done, total=total)
