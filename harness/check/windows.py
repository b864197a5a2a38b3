"""Run each `commandWindows` under PowerShell, as far as another OS allows."""

import os
import re
import shutil
from collections.abc import Iterator
from functools import partial

from ...generator.handlers import Handler
from .comparison import Side, lasting_loss
from .differences import Behaviour, Loss, losses, observe, shows_cause
from .probes import Probe
from .sightings import Sighting, sighting
from .stage import Stage
from .survey import NEVER_STARTS, Survey, one_of_each
from .symptoms import Symptom, excerpt

_PARSE_ERROR = re.compile(r"ParserError|Unexpected token|Missing (closing|expression|statement)")
# What exists only on Windows, so that failing here proves nothing.
_NEEDS_WINDOWS = re.compile(
    r"\b[A-Za-z]:[\\/]|\.(exe|cmd|bat)\b|\bcmd\b|\bwsl\b|Scripts[\\/]|\bSystem\.(Windows|Media)", re.I
)
_FIX = "Write it for PowerShell, as in: & 'program' 'argument'; exit $LASTEXITCODE"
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
        if found := _fault(stage, handler, probe, layout):
            yield sighting(stage, found[0].outcome, found[1], "--windows", "--layout", layout)
            return


def _fault(stage: Stage, handler: Handler, probe: Probe, layout: str) -> tuple[Behaviour, Symptom] | None:
    def trial(windows: bool) -> Behaviour:
        return observe(stage, *stage.trial(handler, probe, layout, windows))

    command, sources = handler.command_windows or "", stage.workspace.blueprint.sources[handler]
    named = {key: text for key, text in sources.items() if key and key.rpartition("/")[2] in command}

    def compare(here: Behaviour, there: Behaviour) -> set[Loss]:
        # The two commands may run different scripts, so only a failure or a script left unopened counts.
        return {
            each for each in losses(here, there, named, moved=False) if each.kind in ("failure", "script")
        }

    here, there = trial(False), trial(True)
    if symptom := _misspelt(here, there):
        return there, symptom
    if not compare(here, there):
        return None
    if _needs_windows(there, named):
        message = "commandWindows was not fully checked: it needs programs or paths that only Windows has"
        return there, Symptom("not-checked", "windows", message, "Run hookrig check on Windows too.")
    sides = Side(partial(trial, False), [here]), Side(partial(trial, True), [there])
    if not (found := lasting_loss(*sides, compare, _shows_cause)):
        return None
    _, there, loss = found
    effect = next(
        (each.message for each in there.symptoms if each.rule == loss.subject), "the script is never opened"
    )
    return there, Symptom(
        "windows-command", loss.subject, f"under PowerShell, {effect}", _FIX, _detail(there)
    )


def _shows_cause(here: Behaviour, there: Behaviour) -> bool:
    return shows_cause(here, there) or any(each.rule in NEVER_STARTS for each in there.symptoms)


def _misspelt(here: Behaviour, there: Behaviour) -> Symptom | None:
    """A fault in the command itself, which one run proves."""
    command, output = there.outcome.handler.command_windows or "", there.outcome.output
    stderr, detail = _stderr(there), _detail(there)
    if _PARSE_ERROR.search(stderr):
        return Symptom("windows-command", "syntax", "PowerShell cannot parse commandWindows", _FIX, detail)
    if re.fullmatch(r"""\s*("[^"]*"|'[^']*')\s*""", command) and output.exit_code == 0:
        return Symptom(
            "windows-command", "echo", "PowerShell prints the quoted path instead of running it", _FIX, detail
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
    return None


def _needs_windows(there: Behaviour, named: dict[str, str]) -> bool:
    scripts = (text for key, text in named.items() if key.endswith(".ps1"))
    uses = "\n".join([there.outcome.handler.command_windows or "", *scripts])
    return bool(_NEEDS_WINDOWS.search(uses) or re.search(r"term '[^=']+' is not recognized", _stderr(there)))


def _stderr(there: Behaviour) -> str:
    return _COLOURS.sub("", there.outcome.output.stderr)


def _detail(there: Behaviour) -> str:
    return excerpt(_stderr(there) or there.outcome.output.stdout)
