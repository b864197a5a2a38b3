"""The subcommands of `context-mode`. Each does what the tool of the same name does, and returns a status."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..hooks.rollouts import RolloutError, find_rollout
from ..hooks.streams import print_any_text
from .command_line import build_parser
from .failures import explain
from .tool import Call, ToolError, require_data_root

INTERRUPTED = 130


def run_command(options: Namespace) -> int:
    print_any_text()
    try:
        if options.command not in ("doctor", "completion"):
            require_data_root()
        status = _COMMANDS[options.command](options)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return 0
    except Exception as error:
        print(explain(error), file=sys.stderr)
        return 1


def index(options: Namespace) -> int:
    from .index import indexing

    with _progress_bar(call := _call(options)):
        summary = indexing.index_path(os.path.abspath(options.path), options.source, options, call)
    print(summary)
    return 0


def search(options: Namespace) -> int:
    from .arguments import Search
    from .index import searching
    from .schemas import parse_arguments

    given = {
        "queries": [" ".join(options.query)],
        "source": options.source,
        "limit": options.limit,
        "contentType": options.type,
        "sort": options.sort,
    }
    print(searching.search(parse_arguments(Search, given), _call(options)))
    return 0


def stats(options: Namespace) -> int:
    from .stats import describe, gather

    figures = gather(_call(options))
    print(json.dumps(figures, indent=2) if options.json else describe(figures))
    return 0


def doctor(options: Namespace) -> int:
    from .doctor import describe, examine

    checks = examine(_call(options))
    document = {"checks": [check._asdict() for check in checks]}
    print(json.dumps(document, indent=2) if options.json else describe(checks))
    return int(any(check.status == "error" for check in checks))


def purge(options: Namespace) -> int:
    from . import purging

    project = _project(options)
    subject = "every project" if options.all else f"thread {options.thread}" if options.thread else project
    if not (options.yes or _agrees(f"Delete all context-mode data of {subject}?")):
        raise ToolError(f"Nothing was deleted. Add --yes to delete the data of {subject}.")
    if options.all:
        print(purging.purge_everything())
    else:
        print(purging.purge_session(options.thread) if options.thread else purging.purge_project(project))
    return 0


def completion(options: Namespace) -> int:
    import shtab

    print(shtab.complete(build_parser(), options.shell))
    return 0


_COMMANDS = {command.__name__: command for command in (index, search, stats, doctor, purge, completion)}


def _agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _project(options: Namespace) -> str:
    return os.path.abspath(str(options.project or options.served or "."))


def _call(options: Namespace) -> Call:
    if not (thread := getattr(options, "thread", None)):
        return Call(Path(_project(options)))
    try:
        return Call(Path(find_rollout(thread).project), thread)
    except RolloutError as error:
        raise ToolError(f"--thread: {error}.") from error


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
