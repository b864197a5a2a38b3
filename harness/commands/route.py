"""`hookrig route`"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ...generator.codex_config import find_home
from ...generator.errors import Refusal
from ...hooks.sophia.hints import hint_lines
from ...hooks.sophia.router import REPEATED, THRESHOLD, WEIGHTS, Verdict, weigh
from ...hooks.sophia.table import load_table, user_routes_path
from . import pack_options as options


def route(
    prompt: Annotated[str, typer.Argument(metavar="PROMPT", help="The prompt, or - to read it from stdin.")],
    project: Annotated[
        Path,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Where to look for marker files."),
    ] = Path(),
    home: options.Home = None,
    as_json: options.AsJson = False,
) -> None:
    """Show which hints the Sophia pack gives for a prompt, and which signals fired."""
    # An ASCII locale hands over the other bytes of an argument as surrogates.
    data = sys.stdin.buffer.read() if prompt == "-" else prompt.encode("utf-8", "surrogateescape")
    prompt = data.decode("utf-8-sig", "replace")
    with options.refusals_reported(as_json):
        try:
            table = load_table(user_routes_path(str(find_home(home).path)))
        except ValueError as error:
            raise Refusal(str(error)) from error
    verdicts = weigh(prompt, str(project), table)
    routes = [_details(verdict) for verdict in verdicts]
    if as_json:
        typer.echo(json.dumps({"hints": hint_lines(verdicts), "routes": routes}, indent=2))
    else:
        typer.echo("\n".join([*(hint_lines(verdicts) or ["No hint."]), *_explanation(routes)]))


def _details(verdict: Verdict) -> dict[str, Any]:
    signals = {
        (match.kind, match.text): {
            "kind": match.kind,
            "words": match.text,
            "weight": 0 if match.dropped else WEIGHTS[match.kind],
            "dropped": match.dropped or None,
        }
        for match in verdict.matches
        if match.dropped != REPEATED and WEIGHTS[match.kind]
    }
    return {
        "route": verdict.route,
        "hinted": verdict.hinted,
        "score": verdict.score,
        "likeness": verdict.likeness,
        "signals": list(signals.values()),
    }


def _explanation(routes: list[dict[str, Any]]) -> Iterator[str]:
    for details in routes:
        outcome = "hint" if details["hinted"] else "no hint"
        if details["score"] >= THRESHOLD and not details["hinted"]:
            outcome += " (other routes fit better)"
        yield f"\n{details['route']}: {outcome}, score {details['score']} (needs {THRESHOLD})"
        for signal in details["signals"]:
            reason = f"  ({signal['dropped']})" if signal["dropped"] else ""
            yield f"  {signal['weight']:+3}  {signal['kind']:<8}  {signal['words']}{reason}"
        if points := details["likeness"]:
            yield f"  {points:+3}  likeness  {'like' if points > 0 else 'unlike'} prompts of this route"
