"""`hookrig install`"""

from typing import Annotated

import typer

from ...generator.codex_config import CodexHome, find_home
from ...generator.installation import Outcome, install_packs
from ...generator.merge import Request
from ...generator.pack_hooks import find_runtime
from . import pack_options as options


def install(
    pack: options.PacksToAdd = None,
    without: options.Without = None,
    root: options.Root = None,
    home: options.Home = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Trust our hooks now, instead of reviewing them in Codex.")
    ] = False,
    enable_hooks: Annotated[
        bool, typer.Option("--enable-hooks", help="Switch hooks on if config.toml switches them off.")
    ] = False,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Add our packs to your Codex home, and keep everything else in it."""
    packs = options.pack_names(pack, "sophia")
    chosen = options.chosen_hooks(packs, without)
    for empty in set(packs) - {name for name, _ in chosen}:
        raise typer.BadParameter(f"no hook of the {empty} pack is left to install", param_hint="--without")
    codex_home = find_home(home)
    with options.refusals_reported(as_json):
        request = Request(find_runtime(root), chosen, trust, enable_hooks)
        outcome = install_packs(codex_home, request, dry_run=dry_run)
    print_outcome(outcome, codex_home, dry_run, as_json)


def print_outcome(outcome: Outcome, home: CodexHome, dry_run: bool, as_json: bool) -> None:
    if as_json:
        files = [{"path": file.path, "diff": file.diff()} for file in outcome.files]
        summary = {"home": home.path, "dry_run": dry_run, "changed": bool(files)}
        options.print_json(summary | vars(outcome) | {"files": files})
        return
    if not outcome.files:
        typer.echo(f"Nothing to change in {home.path}.")
    else:
        typer.echo(f"Dry run. This would change {home.path}:" if dry_run else f"Changed {home.path}:")
    for change in outcome.changes:
        typer.echo(f"  {change}")
    if dry_run:
        for file in outcome.files:
            typer.echo(f"\n{file.diff()}\n")
    elif outcome.files:
        if outcome.backup:
            typer.echo(f"The previous files are in {outcome.backup}.")
        typer.echo("Threads that are already running keep their hooks; start a new one.")
    for note in outcome.notes:
        typer.echo(note)
    options.print_warnings(outcome.warnings)
