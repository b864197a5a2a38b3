"""`hookrig run`: one event, explained."""

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ...generator.events import Version, format_version
from ..check.explanation import Explanation, ReplayOne
from ..check.probes import choose_probe
from ..check.run_report import codex_does, model_sees, terminal_explanation, user_sees
from ..check.windows import can_try_windows
from ..errors import HarnessError
from ..findings import shown_path
from ..isolation.policy import Isolation
from ..isolation.session import Limits, run_isolated
from ..lint.layers import set_findings
from ..report import DEFAULT_VERSION, CodexVersionOption, JsonOption, supported_version, usage_errors
from ..sandbox import KNOWN_LAYOUTS, WINDOWS, find_layout
from ..targets import Target, find_targets
from .isolation_options import PATH_HELP, IsolationOption, NetworkOption


class EngineName(StrEnum):
    REPLAY = "replay"
    CODEX = "codex"


def run(
    path: Annotated[Path, typer.Argument(help=PATH_HELP)],
    payload: Annotated[
        str,
        typer.Option(
            metavar="FILE|NAME", help="A JSON file, or a recorded payload such as pre-tool-use-shell."
        ),
    ],
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=TEXT", help="Change a field; FIELD:=JSON for other types."),
    ] = None,
    layout: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(KNOWN_LAYOUTS)}.")
    ] = "plain",
    engine: Annotated[
        EngineName, typer.Option(help="Replay the payload, or cause its event in the real Codex.")
    ] = EngineName.REPLAY,
    repeat: Annotated[int, typer.Option(min=1, metavar="N", help="Send it N times in one thread.")] = 1,
    at_once: Annotated[bool, typer.Option("--at-once", help="Make the repeats overlap.")] = False,
    windows: Annotated[bool, typer.Option("--windows", help="Run commandWindows under pwsh.")] = False,
    allow_network: NetworkOption = False,
    isolation: IsolationOption = None,
    codex_version: CodexVersionOption = DEFAULT_VERSION,
    as_json: JsonOption = False,
) -> None:
    """Run one event on an isolated copy, and show each reply, Codex's verdict and who sees what."""
    with usage_errors():
        _refuse_impossible(layout, engine, windows, at_once)
        binary, version = _find_codex() if engine == "codex" else (None, supported_version(codex_version))
        probe = choose_probe(payload, changes or [], version)
        event = probe.template(version)["hook_event_name"]
        targets = find_targets(path, version)
        limits = Limits(allow_network, isolation, binary)
        work = ReplayOne(probe, layout, repeat, windows, at_once)
        results = [_explain(target, work, limits) for target in targets if _is_live(target)]
    explanation = _joined([explained for explained, _ in results])
    problems = [problem for target in targets for problem in _problems(target)]
    if as_json:
        settings = {"engine": engine, "layout": layout, "codex_version": format_version(version)}
        confinement = asdict(results[0][1]) if results else None
        typer.echo(
            json.dumps(
                {**_document(event, explanation), "problems": problems, **settings, "isolation": confinement},
                indent=2,
            )
        )
    else:
        typer.echo(terminal_explanation(event, explanation, problems))
        if results and not results[0][1].offline:
            typer.echo(f"\nHooks ran {results[0][1].describe()}.")
    raise typer.Exit(int(bool(problems) or _went_wrong(explanation)))


def _refuse_impossible(layout: str, engine: EngineName, windows: bool, at_once: bool) -> None:
    if at_once and engine == "codex":
        raise HarnessError("--at-once needs the replay engine; leave out --engine codex")
    find_layout(layout)
    if windows and not WINDOWS and engine == "codex":
        raise HarnessError("Codex runs commandWindows only on Windows; use --windows with the replay engine")
    if windows and not WINDOWS and not can_try_windows():
        raise HarnessError("--windows needs PowerShell: put pwsh on PATH")


def _find_codex() -> tuple[Path, Version]:
    from ..codex_binary import codex_version, find_codex

    binary = find_codex()
    return binary, codex_version(binary)


def _explain(target: Target, work: ReplayOne, limits: Limits) -> tuple[Explanation, Isolation]:
    if not limits.codex:
        return run_isolated(target, work, Explanation, limits)
    from ..check.in_codex import CodexOne

    return run_isolated(
        target, CodexOne(work.probe, limits.codex, work.layout, work.repeat), Explanation, limits
    )


def _switches(target: Target) -> list[str]:
    """Why Codex runs none of these hooks, if it does not."""
    found = set_findings(target, [file.path for file in target.files])
    off = (finding for finding in found if finding.rule == "hooks-disabled" and finding.severity == "error")
    return [f"{shown_path(finding.file)}:{finding.line}: {finding.message}" for finding in off]


def _is_live(target: Target) -> bool:
    return bool(target.handlers) and not _switches(target)


def _problems(target: Target) -> list[str]:
    lost = [
        (file, problem)
        for file in target.files
        for problem in file.problems
        if problem.drops not in ("key", "nothing")
    ]
    return [
        *(f"{shown_path(file.path)}:{problem.line}: {problem.message}" for file, problem in lost),
        *_switches(target),
    ]


def _joined(parts: list[Explanation]) -> Explanation:
    return Explanation(
        [each for part in parts for each in part.runs],
        parts[0].payload if parts else None,
        [name for part in parts for name in part.written],
        [line for part in parts for line in part.left_running],
    )


def _document(event: str, explanation: Explanation) -> dict[str, Any]:
    return {
        **asdict(explanation),
        "codex_does": codex_does(event, explanation.runs),
        "model_sees": model_sees(event, explanation.runs),
        "user_sees": user_sees(explanation.runs),
    }


def _went_wrong(explanation: Explanation) -> bool:
    remarks = [remark for each in explanation.runs for remark in each.remarks]
    failed = any(each.status == "failed" for each in explanation.runs)
    return failed or any(remark.severity != "note" for remark in remarks)
