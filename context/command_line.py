"""The grammar of the `context-mode` command. argparse, because typer takes longer to load than a search."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from ..hooks.rollouts import is_thread_id
from . import VERSION

SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="context-mode",
        description="Keep bulk output out of a model's context. Without a command, this is an MCP server.",
    )
    parser.add_argument("--version", action="version", version=f"context-mode {VERSION}")
    parser.add_argument(
        "--project",
        dest="served",
        type=_folder,
        metavar="DIR",
        help="the project, for a client other than Codex",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary, add_arguments in (
        ("index", "Add a file or a folder to the project's index.", _index),
        ("search", "Search the project's index.", _search),
        ("stats", "Show how much output stayed out of the context, and what is stored.", _report),
        ("doctor", "Check the runtimes, FTS5, the data root and its permissions.", _report),
        ("purge", "Delete a project's index, and the journals and runs of its threads.", _purge),
        ("hook", "Run the context pack's hook for one event, on the payload from stdin.", _hook),
        ("completion", "Print the completion script for a shell.", _completion),
    ):
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    return parser


def _index(parser: ArgumentParser) -> None:
    parser.add_argument("path", help="a file or a folder")
    parser.add_argument("--project", type=_folder, metavar="DIR", help="by default, the current folder")
    parser.add_argument("--source", metavar="LABEL", help="the label to store it under")
    for name, effect in (("include", "only"), ("exclude", "no")):
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar="PATTERN", help=f"{effect} paths that match"
        )
    parser.add_argument(
        "--ext",
        dest="extensions",
        type=_commas,
        action="extend",
        default=[],
        metavar="EXT",
        help="only these extensions, as in .md,.py",
    )
    parser.add_argument("--max-depth", type=_at_least(0), metavar="N", help="go this many folders deep")
    parser.add_argument("--max-files", type=_at_least(1), metavar="N", help="stop after this many files")
    parser.add_argument(
        "--no-gitignore", dest="respect_gitignore", action="store_false", help="also what .gitignore names"
    )
    parser.add_argument("--follow-symlinks", action="store_true", help="follow symbolic links")


def _search(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", help="a question, keywords or an identifier")
    _place(parser)
    parser.add_argument("--source", metavar="TEXT", help="only sources whose label contains this")
    parser.add_argument("--limit", type=int, metavar="N", help="the number of hits; 3 by default")
    parser.add_argument("--type", choices=("code", "prose"), help="only this kind of passage")
    parser.add_argument("--sort", choices=("relevance", "timeline"), help="the order of the hits")


def _report(parser: ArgumentParser) -> None:
    _place(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def _place(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--project", type=_folder, metavar="DIR", help="by default, the current folder")
    either.add_argument("--thread", type=_thread, metavar="ID", help="add this thread, and use its project")


def _purge(parser: ArgumentParser) -> None:
    one = parser.add_mutually_exclusive_group()
    # A project that is gone can still be purged.
    one.add_argument("--project", type=_named, metavar="DIR", help="by default, the current folder")
    one.add_argument("--thread", type=_thread, metavar="ID", help="only this thread's data")
    one.add_argument("--all", action="store_true", help="the data of every project and thread")
    parser.add_argument("--yes", "-y", "--confirm", action="store_true", help="do not ask")


def _hook(parser: ArgumentParser) -> None:
    parser.add_argument("platform", choices=["codex"])
    parser.add_argument("event", help="such as SessionStart, in any letter case")


def _completion(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=SHELLS)


def _commas(text: str) -> list[str]:
    return [name for name in text.split(",") if name]


def _at_least(lowest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < lowest:
            raise ArgumentTypeError(f"{text} is less than {lowest}")
        return int(text)

    return number


def _folder(text: str) -> str:
    if not os.path.isdir(text):
        raise ArgumentTypeError(f"{text} is not a folder")
    return text


def _named(text: str) -> str:
    if not text:
        raise ArgumentTypeError("the folder is empty text; use . for the current one")
    return text


def _thread(text: str) -> str:
    if not is_thread_id(text):
        raise ArgumentTypeError(f"{text} is not a thread id, which is a lower-case UUID")
    return text
