"""The subcommands of `context-mode`. Each does what the tool of the same name does."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..hooks.rollouts import RolloutError, find_rollout, is_thread_id
from . import VERSION
from .arguments import Index, Search
from .cli import run_event, start_server
from .failures import explain
from .schemas import parse_arguments
from .tool import Call, ToolError, require_data_root

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})

Project = Annotated[
    Path | None, Option(exists=True, file_okay=False, help="The project. By default, the current folder.")
]
Thread = Annotated[str | None, Option(metavar="ID", help="Include this Codex thread, and use its project.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
Patterns = list[str] | None


class ContentType(StrEnum):
    code = "code"
    prose = "prose"


class Sort(StrEnum):
    relevance = "relevance"
    timeline = "timeline"


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    project: Annotated[
        Path | None,
        Option(exists=True, file_okay=False, help="Serve this project to a client other than Codex."),
    ] = None,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Keep bulk output out of a model's context. Without a command, this is an MCP server on stdio."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", encoding=None if sys.stdout.isatty() else "utf-8")
    if version:
        print(f"context-mode {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        start_server(str(project) if project else None)
    elif project:
        context.default_map = {context.invoked_subcommand: {"project": project}}


@app.command()
def index(
    path: Annotated[Path, Argument(help="A file or a folder.")],
    project: Project = None,
    source: Annotated[str | None, Option(help="The label to store it under.")] = None,
    include: Annotated[Patterns, Option(help="Only paths that match this pattern.")] = None,
    exclude: Annotated[Patterns, Option(help="No paths that match this pattern.")] = None,
    ext: Annotated[Patterns, Option(help="Only these extensions, as in .md,.py")] = None,
    max_depth: Annotated[int | None, Option(min=0, help="Go this many folders deep.")] = None,
    max_files: Annotated[int | None, Option(min=1, help="Stop after this many files.")] = None,
    gitignore: Annotated[bool, Option(help="Leave out what .gitignore names.")] = True,
    follow_symlinks: Annotated[bool, Option("--follow-symlinks", help="Follow symbolic links.")] = False,
) -> None:
    """Add a file or a folder to the project's index."""
    from .index import indexing

    arguments = Index(
        path=os.path.abspath(path),
        source=source,
        include=include or [],
        exclude=exclude or [],
        extensions=[name for names in ext or [] for name in names.split(",") if name],
        max_depth=max_depth,
        max_files=max_files,
        respect_gitignore=gitignore,
        follow_symlinks=follow_symlinks,
    )
    with _refusals(), _progress_bar(call := _call(project)):
        summary = indexing.index(arguments, call)
    print(summary)


@app.command()
def search(
    query: Annotated[list[str], Argument(help="A question, keywords or an identifier.")],
    project: Project = None,
    thread: Thread = None,
    source: Annotated[str | None, Option(help="Only sources whose label contains this.")] = None,
    limit: Annotated[int, Option(min=1, help="The number of hits.")] = 3,
    content_type: Annotated[ContentType | None, Option("--type", help="Only code, or only prose.")] = None,
    sort: Annotated[Sort, Option(help="The order of the hits.")] = Sort.relevance,
) -> None:
    """Search the project's index."""
    from .index import searching

    given = {"queries": [" ".join(query)], "source": source, "limit": limit, "sort": sort.value}
    with _refusals():
        arguments = parse_arguments(Search, given | {"contentType": content_type and content_type.value})
        print(searching.search(arguments, _call(project, thread)))


@app.command()
def stats(project: Project = None, thread: Thread = None, as_json: AsJson = False) -> None:
    """Show how much output stayed out of the context, and what is stored."""
    from .stats import describe, gather

    with _refusals():
        figures = gather(_call(project, thread))
    print(json.dumps(figures, indent=2) if as_json else describe(figures))


@app.command()
def doctor(project: Project = None, thread: Thread = None, as_json: AsJson = False) -> None:
    """Check the runtimes, FTS5, the data root and its permissions."""
    from .doctor import describe, examine

    with _refusals(needs_data=False):
        checks = examine(_call(project, thread))
    print(
        json.dumps({"checks": [check._asdict() for check in checks]}, indent=2)
        if as_json
        else describe(checks)
    )
    raise typer.Exit(int(any(check.status == "error" for check in checks)))


@app.command()
def purge(
    project: Annotated[Path | None, Option(help="The project. By default, the current folder.")] = None,
    thread: Annotated[str | None, Option(metavar="ID", help="Only this thread's data.")] = None,
    everything: Annotated[bool, Option("--all", help="The data of every project and thread.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", "--confirm", help="Do not ask.")] = False,
) -> None:
    """Delete a project's index, and the journals and runs of its threads."""
    from . import purging

    if (project is not None) + (thread is not None) + everything > 1:
        raise typer.BadParameter("give only one of --project, --thread and --all")
    if thread is not None and not is_thread_id(thread):
        raise typer.BadParameter("it must be a thread id, which is a lower-case UUID", param_hint="--thread")
    folder = os.path.abspath(project or ".")
    subject = "every project" if everything else f"thread {thread}" if thread else folder
    with _refusals():
        if not yes and not (
            sys.stdin.isatty() and typer.confirm(f"Delete all context-mode data of {subject}?")
        ):
            raise ToolError(f"Nothing was deleted. Add --yes to delete the data of {subject}.")
        if everything:
            print(purging.purge_everything())
        else:
            print(purging.purge_session(thread) if thread else purging.purge_project(folder))


@app.command()
def hook(
    platform: Annotated[str, Argument(help="Always `codex`.")],
    event: Annotated[str, Argument(help="The event, in any letter case.")],
) -> None:
    """Run the context pack's hook for one event, on the payload from stdin."""
    run_event([platform, event])


def _call(project: Path | None, thread: str | None = None) -> Call:
    if thread is None:
        return Call(Path(os.path.abspath(project or ".")))
    if project:
        raise typer.BadParameter(
            "a thread has its own project, so leave --project out", param_hint="--thread"
        )
    try:
        return Call(Path(find_rollout(thread).project), thread)
    except RolloutError as error:
        raise ToolError(f"--thread: {error}.") from error


@contextmanager
def _refusals(needs_data: bool = True) -> Iterator[None]:
    try:
        if needs_data:
            require_data_root()
        yield
    except (typer.BadParameter, typer.Abort, BrokenPipeError):
        raise
    except Exception as error:
        print(explain(error), file=sys.stderr)
        raise typer.Exit(1) from None


@contextmanager
def _progress_bar(call: Call) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Indexing", total=None)
        call.progress = lambda done, total, _: bar.update(task, completed=done, total=total)
        yield
