"""The `context-mode` command. The server and the hooks start here, before any command-line library loads."""

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        run_event(arguments[1:])
    _use_utf8_paths()
    # Imports make many objects and no garbage.
    gc.set_threshold(100_000)
    if not arguments:
        start_server(None)
    from .command_line import build_parser

    options = build_parser().parse_args(arguments)
    if options.command is None:
        start_server(options.served)
    if options.command == "hook":
        run_event([options.platform, options.event])
    from .commands import run_command

    status = run_command(options)
    # Everything is written and closed, so tearing down modules only costs time.
    os._exit(status)


def run_event(arguments: list[str]) -> None:
    from ..hooks.packs import PACKS
    from ..hooks.run import run_hook

    hooks = PACKS["context"].hooks
    for hook in hooks:
        if [argument.lower() for argument in arguments] == ["codex", hook.event.lower()]:
            run_hook(hook.name)
            # The reply is flushed and hooks close what they write, so tearing down modules only costs time.
            os._exit(0)
    # This exits with 1. To Codex, the usual status of wrong usage, 2, means "block this prompt or call".
    sys.exit(f"Use `context-mode hook codex EVENT`, with one of {', '.join(hook.event for hook in hooks)}.")


def start_server(project: str | None) -> None:
    if sys.platform != "win32":
        from .execution.keepers import prepare

        # First of all, so that the keeper starts on another core while the server loads.
        prepare()
    from .protocol import serve

    if sys.stdin.isatty():
        print(
            "context-mode is waiting for an MCP client on stdin. `--help` lists its commands.",
            file=sys.stderr,
        )
    serve(project and os.path.abspath(project))


def _use_utf8_paths() -> None:
    """Codex names paths in UTF-8, whatever the locale."""
    if sys.getfilesystemencoding() != "utf-8" and os.name == "posix":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
