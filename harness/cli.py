"""The `hookrig` command."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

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
    # A path in Chinese must not crash a report on a terminal that cannot show it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # Importing only the command that was asked for keeps the light ones quick.
    for name in [name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS:
        app.command()(getattr(import_module(f".commands.{name}", __package__), name))
    app(prog_name="hookrig")
