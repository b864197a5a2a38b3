"""`hookrig record`."""

import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from ..codex_binary import find_codex
from ..errors import HarnessError
from ..fixtures import capture_run, save_fixtures


def record(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- CODEX ARGUMENTS]", help='For example: -- exec "run the tests"'),
    ] = None,
    output: Annotated[Path, typer.Option(help="The folder for the payload files.")] = Path("hook-payloads"),
    codex: Annotated[str | None, typer.Option(help="The Codex binary. Default: codex on PATH.")] = None,
) -> None:
    """Run your own Codex and save what it sends to hooks, scrubbed of paths and secrets."""
    try:
        binary = find_codex(codex or os.environ.get("HOOKRIG_CODEX") or shutil.which("codex"))
        # Better to learn now than after the session that nothing can be saved.
        output.mkdir(parents=True, exist_ok=True)
        status, payloads = capture_run(binary, arguments or [])
        written = save_fixtures(payloads, output)
    except (HarnessError, OSError) as error:
        typer.echo(f"hookrig: {error}", err=True)
        raise typer.Exit(1) from error
    if not written:
        typer.echo(
            f"hookrig: Codex (exit status {status}) sent no payload. Hooks fire from the first prompt on; "
            "`hookrig doctor` tells whether they are switched off.",
            err=True,
        )
        raise typer.Exit(1)
    typer.echo(
        f"Saved {len(written)} payloads in {output}. Masking is best effort: read them before you commit."
    )
    typer.echo(f"Replay one with: hookrig run . --payload {written[0]}")
