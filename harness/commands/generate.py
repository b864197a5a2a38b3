"""`hookrig generate`"""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from ...generator.codex_config import CodexHome, feature_warnings, find_home
from ...generator.errors import Refusal
from ...generator.lasting_paths import vanishing_reason
from ...generator.pack_hooks import find_runtime, hooks_by_event
from . import pack_options as options

DEFAULT_OUTPUT = "codex-hooks.generated.json"


def generate(
    pack: options.PacksToAdd = None,
    without: options.Without = None,
    root: options.Root = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="Where to write.",
            show_default=f"{DEFAULT_OUTPUT}, in --root or else here",
        ),
    ] = None,
    force_output: Annotated[bool, typer.Option("--force-output", help="Replace an existing file.")] = False,
    fragment: Annotated[bool, typer.Option("--fragment", help="Write only what goes under `hooks`.")] = False,
    home: options.Home = None,
    check_config: Annotated[
        bool,
        typer.Option("--check-config", help="Warn if hooks are switched off. Writes only with --output."),
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Write a hooks.json for our packs, to inspect and merge by hand. Your Codex home is left alone."""
    packs = options.pack_names(pack, "sophia")
    chosen = options.chosen_hooks(packs, without)
    if output is None and not check_config:
        output = (root or Path()) / DEFAULT_OUTPUT
    output = Path(os.path.abspath(output)) if output else None
    with options.refusals_reported(as_json):
        runtime = find_runtime(root)
        events = hooks_by_event(runtime, chosen)
        if output:
            _keep_out_of_codex_files(output, find_home(home), find_home())
            _write(output, events if fragment else {"hooks": events}, replace=force_output)
    warnings = feature_warnings(find_home(home)) if check_config else []
    if output and (reason := vanishing_reason(runtime)):
        options.print_warnings([reason])
    if as_json:
        options.print_json({"output": output, "packs": packs, "hooks": events, "warnings": warnings})
        return
    options.print_warnings(warnings)
    if check_config and not warnings:
        typer.echo(f"Hooks are switched on in {find_home(home).path}.")
    if output:
        typer.echo(f"Wrote {output}: {', '.join(hook.name for _, hook in chosen) or 'no hooks'}.")


def _keep_out_of_codex_files(output: Path, *homes: CodexHome) -> None:
    for file in (file for home in homes for file in (home.hooks_file, home.config_file)):
        if output.resolve() == file.resolve() or (
            output.exists() and file.exists() and output.samefile(file)
        ):
            raise Refusal(
                f"generate never writes {file}. Choose another --output, "
                "or run `hookrig install`, which keeps what the file holds."
            )


def _write(output: Path, document: dict[str, Any], *, replace: bool) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    try:
        with output.open("w" if replace else "x", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps(document, indent=2, ensure_ascii=False) + "\n")
    except FileExistsError:
        raise Refusal(f"{output} already exists. Add --force-output to replace it.") from None
