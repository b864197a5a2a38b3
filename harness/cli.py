"""The `hookrig` command."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from ..hooks.streams import print_any_text

COMMANDS = ("check", "lint", "run", "record", "generate", "install", "uninstall", "doctor", "route")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"hookrig {version('hookrig')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Prove that Codex CLI hooks work."""


def main() -> None:
    print_any_text()
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # Importing only the command that was asked for keeps the light ones quick.
    first = sys.argv[1] if len(sys.argv) > 1 else ""
    for name in [first] if first in COMMANDS else [] if first == "--version" else COMMANDS:
        app.command()(getattr(import_module(f".commands.{name}", __package__), name))
    app(prog_name="hookrig")
