"""`hookrig doctor`"""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ...generator.codex_config import find_home
from ...generator.events import format_version
from ...generator.ownership import SERVER_NAME
from ..doctor.diagnosis import Diagnosis, diagnose
from ..doctor.verdicts import Verdict
from ..report import usage_errors
from ..report_formats import json_report
from ..report_terminal import counted, finding_block, printable
from . import pack_options as options


def doctor(
    pack: options.PacksToCover = None,
    home: options.Home = None,
    project: Annotated[
        Path,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="The folder where you start Codex."),
    ] = Path(),
    codex: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The Codex to ask.", show_default="codex on PATH")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Say whether Codex will run each of your hooks, and if not, what fixes it. Changes nothing."""
    with options.refusals_reported(as_json), usage_errors():
        diagnosis = diagnose(find_home(home), project.resolve(), pack or (), codex)
    if as_json:
        targets = [source.target for source in diagnosis.setup.sources]
        typer.echo(json_report(targets, diagnosis.findings, _details(diagnosis)))
    else:
        typer.echo("\n".join(_lines(diagnosis)), color=False if os.environ.get("NO_COLOR") else None)
    raise typer.Exit(int(any(finding.is_problem for finding in diagnosis.findings)))


def _details(diagnosis: Diagnosis) -> dict[str, Any]:
    codex = diagnosis.codex
    return {
        "codex_version": format_version(codex.version) if codex.version else None,
        "codex": codex.path and str(codex.path),
        "codex_consulted": codex.consulted,
        "home": str(diagnosis.setup.home.path),
        "project": str(diagnosis.setup.cwd),
        "hooks": [_hook_details(hook) for hook in diagnosis.hooks],
        "server": diagnosis.server and vars(diagnosis.server),
    }


def _hook_details(hook: Verdict) -> dict[str, Any]:
    pack, name = hook.owner or (None, None)
    return {
        **{
            key: getattr(hook, key)
            for key in ("event", "matcher", "command", "origin", "line", "key", "trust")
        },
        "file": str(hook.file),
        "pack": pack,
        "name": name,
        "runs": hook.runs,
        "reasons": [{"rule": why.rule, "message": why.message, "fix": why.fix} for why in hook.reasons],
    }


def _lines(diagnosis: Diagnosis) -> Iterator[str]:
    codex, server = diagnosis.codex, diagnosis.server
    yield f"Codex    {f'{format_version(codex.version)} at {codex.path}' if codex.version else 'not found'}"
    yield f"Home     {diagnosis.setup.home.path}"
    yield f"Project  {diagnosis.setup.cwd}"
    if server and server.starts:
        tools = counted(len(server.tools), "tool")
        yield f"Server   {SERVER_NAME} starts in {server.start_ms} ms with {tools}"
    for file, hooks in itertools.groupby(diagnosis.hooks, lambda hook: hook.file):
        yield "\n" + typer.style(printable(str(file)), bold=True)
        yield from map(_hook_line, hooks)
    for finding in diagnosis.findings:
        yield "\n" + finding_block(finding)
    running, problems = (
        sum(hook.runs for hook in diagnosis.hooks),
        sum(f.is_problem for f in diagnosis.findings),
    )
    verdict = counted(problems, "problem") if problems else "No problems"
    if diagnosis.hooks:
        yield f"\n{verdict}. Codex will run {running} of {counted(len(diagnosis.hooks), 'hook')}."
    else:
        yield f"\n{verdict}. Codex finds no hooks here; `hookrig install` adds ours."


def _hook_line(hook: Verdict) -> str:
    label = hook.command if len(hook.command) <= 60 else f"{hook.command[:25]}...{hook.command[-32:]}"
    if hook.owner:
        label = f"{hook.owner.pack} pack: {hook.owner.hook or 'Node version'}"
    state = typer.style("runs   ", fg="green") if hook.runs else typer.style("skipped", fg="red")
    rules = "" if hook.runs else f"  [{', '.join(dict.fromkeys(why.rule for why in hook.reasons))}]"
    return f"  {state}  {printable(hook.event):<17}  {printable(label)}{rules}"
