"""The options and error handling that generate, install, uninstall and doctor share."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...generator.codex_config import find_home
from ...generator.errors import Refusal
from ...generator.pack_hooks import select_hooks
from ...hooks.packs import PACKS, Hook

if TYPE_CHECKING:
    PackName = str
else:
    PackName = StrEnum("PackName", list(PACKS))


def _user_home(folder: Path | None) -> Path | None:
    # Otherwise the hooks would go into .codex/.codex, where Codex never looks.
    if folder and not (folder / ".codex").exists():
        path = Path(os.path.abspath(folder))
        if path.name == ".codex" or path == find_home().path:
            raise typer.BadParameter(
                f"{path} is a Codex home; name the folder that holds .codex, or set CODEX_HOME instead"
            )
    return folder


Home = Annotated[
    Path | None,
    typer.Option(
        "--home",
        metavar="DIR",
        file_okay=False,
        callback=_user_home,
        help="Use DIR/.codex instead of CODEX_HOME.",
    ),
]
Root = Annotated[
    Path | None,
    typer.Option(
        "--root",
        metavar="DIR",
        help="Run the hooks from this checkout.",
        show_default="the installed package",
    ),
]
PacksToAdd = Annotated[
    list[PackName] | None, typer.Option("--pack", help="Repeat it for both packs.", show_default="sophia")
]
PacksToCover = Annotated[
    list[PackName] | None, typer.Option("--pack", help="Cover this pack only.", show_default="both")
]
Without = Annotated[
    list[str] | None,
    typer.Option("--without", metavar="HOOK", help="Leave out a hook, or an event's hooks. Repeatable."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the diff and change nothing.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def pack_names(packs: list[PackName] | None, *default: str) -> list[str]:
    return [name for name in PACKS if name in (packs or default or PACKS)]


def chosen_hooks(packs: list[str], without: list[str] | None) -> list[tuple[str, Hook]]:
    try:
        return select_hooks(packs, without or ())
    except LookupError as error:
        raise typer.BadParameter(str(error), param_hint="--without") from None


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2, default=str))


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(f"warning: {warning}", err=True)


@contextmanager
def refusals_reported(as_json: bool) -> Iterator[None]:
    """Turn a refusal or a file error into a message and exit status 1."""
    try:
        yield
    except (Refusal, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"Cannot use {error.filename}: {error.strerror}."
        if as_json:
            print_json({"error": message})
        typer.echo(f"error: {message}", err=True)
        raise typer.Exit(1) from None
