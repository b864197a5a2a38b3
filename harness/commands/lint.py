"""`hookrig lint`."""

from pathlib import Path
from typing import Annotated

import typer

from ..findings import without_ignored
from ..lint import lint_targets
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
from ..targets import find_targets

PathsArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        help="A hooks.json, config.toml, project, Codex home or plugin. Default: the current project.",
    ),
]


def lint(
    paths: PathsArgument = None,
    codex_version: CodexVersionOption = DEFAULT_VERSION,
    ignore: IgnoreOption = None,
    as_json: JsonOption = False,
    junit: JunitOption = None,
    github: GithubOption = None,
) -> None:
    """Find what Codex would drop, ignore or fail to start, without running anything."""
    with usage_errors():
        version = supported_version(codex_version)
        targets = [target for path in paths or [Path()] for target in find_targets(path, version)]
        findings = without_ignored(lint_targets(targets), ignore or ())
        status = report("lint", targets, findings, as_json=as_json, junit=junit, github=github)
    raise typer.Exit(status)
