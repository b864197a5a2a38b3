"""Run each `commandWindows` under PowerShell, as far as another OS allows."""

import os
import re
import shutil
from collections.abc import Iterator

from .differences import Behaviour, losses, observe, plainest
from .sightings import Sighting, sighting
from .stage import Stage
from .survey import Survey, one_of_each
from .symptoms import Symptom, excerpt

_PARSE_ERROR = re.compile(r"ParserError|Unexpected token|Missing (closing|expression|statement)")
# What exists only on Windows, so that failing here proves nothing.
_NEEDS_WINDOWS = re.compile(
    r"\b[A-Za-z]:[\\/]|\.(exe|cmd|bat)\b|\bcmd\b|\bwsl\b|Scripts[\\/]|\bSystem\.(Windows|Media)", re.I
)
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def can_try_windows() -> bool:
    """On Windows itself, every run is a Windows run already."""
    return os.name != "nt" and shutil.which("pwsh") is not None


def windows_faults(stage: Stage, survey: Survey, layout: str) -> Iterator[Sighting]:
    handler = survey.handler
    usual = [each for each in one_of_each(survey.finished) if each.verdict.status != "failed"]
    for probe in [
        outcome.probe for outcome in usual if outcome is usual[0] or outcome.verdict.status == "blocked"
    ][:2]:
        here = observe(stage, *stage.trial(handler, probe, layout))
        there = observe(stage, *stage.trial(handler, probe, layout, windows=True))
        if symptom := _compare(stage, here, there):
            yield sighting(stage, there.outcome, symptom, "--windows", "--layout", layout)
            return


def _compare(stage: Stage, here: Behaviour, there: Behaviour) -> Symptom | None:
    handler, output = there.outcome.handler, there.outcome.output
    command, stderr = handler.command_windows or "", _COLOURS.sub("", output.stderr)
    detail = excerpt(stderr or output.stdout)
    fix = "Write it for PowerShell, as in: & 'program' 'argument'; exit $LASTEXITCODE"
    if _PARSE_ERROR.search(stderr):
        return Symptom("windows-command", "syntax", "PowerShell cannot parse commandWindows", fix, detail)
    if re.fullmatch(r"""\s*("[^"]*"|'[^']*')\s*""", command) and output.exit_code == 0:
        return Symptom(
            "windows-command", "echo", "PowerShell prints the quoted path instead of running it", fix, detail
        )
    if (
        here.outcome.output.exit_code == 2
        and output.exit_code == 1
        and here.outcome.output.stderr.strip()[:40] in stderr
    ):
        message = "PowerShell turns the hook's exit code 2 into 1, so on Windows it blocks nothing"
        return Symptom(
            "windows-exit-code", "", message, "End commandWindows with `; exit $LASTEXITCODE`.", detail
        )
    sources = stage.workspace.blueprint.sources[handler]
    named = {key: text for key, text in sources.items() if key and key.rpartition("/")[2] in command}
    # The two commands may run different scripts, so only a failure or a script left unopened counts.
    found = {loss for loss in losses(here, there, named, moved=False) if loss.kind in ("failure", "script")}
    if not found:
        return None
    uses = "\n".join([command, *(text for key, text in named.items() if key.endswith(".ps1"))])
    if _NEEDS_WINDOWS.search(uses) or re.search(r"term '[^=']+' is not recognized", stderr):
        message = "commandWindows was not fully checked: it needs programs or paths that only Windows has"
        return Symptom("not-checked", "windows", message, "Run hookrig check on Windows too.")
    loss = plainest(found)
    effect = next(
        (each.message for each in there.symptoms if each.rule == loss.subject), "the script is never opened"
    )
    return Symptom("windows-command", loss.subject, f"under PowerShell, {effect}", fix, detail)
