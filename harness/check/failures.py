"""Why a hook did not run to its end, read from its exit code and stderr."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..contract import EXIT_2_BLOCKS
from ..isolation.secrets import is_secret_file
from .stage import PATIENCE_SECONDS, Outcome, Stage, has_default_timeout
from .symptoms import Symptom, consequence, excerpt, holds_reply, reply_symptoms

_NO_SCRIPT = re.compile(
    r"can't open file|Cannot find module '[^']*[/\\]|[Cc]an't open |: \d+: cannot open|: cd: |Failed to spawn"
    r"|^\S*sh(: line \d+|:\d+)?: (\S.*: No such file or directory|no such file or directory: .*)$",
    re.MULTILINE,
)
_NO_PROGRAM = re.compile(
    r"command not found: (\S+)|(?<![^\s:])([^\s:]+): (?:command )?not found"
    r"|env: .(\S+).: No such file|term '(.+?)' is not rec"
)
_UNSET = re.compile(
    r"\b(\w+): (?:unbound variable|parameter (?:null or )?not set)|KeyError: '([A-Z][A-Z0-9_]+)'"
)
# Shells, Python, argparse and jq exit with 2 on these, which Codex takes for a deliberate block.
_ACCIDENTAL_2 = re.compile(
    r"^\S.*: (line )?\d+: .*([Ss]yntax error|unexpected EOF)|^usage: (.*\n)+\S+: error: |^jq: error",
    re.MULTILINE,
)
_CRASH = re.compile(
    r"^(?:Traceback \(most|[\w.]*(?:Error|Exception)\b|\s+at .*:\d+|jq: |panic: |thread '.*' panicked)", re.M
)
_ERROR_LINE = re.compile(r"^(?:[\w.]*(?:Error|Exception)\b|jq: |panic: ).*", re.MULTILINE)
_PYTHON_FRAME = re.compile(r'^  File "(.+)", line (\d+)', re.MULTILINE)
_OTHER_FRAME = re.compile(r"(?<![\w.-])([\w.-]+\.(?:[cm]?[jt]s|sh|rb|pl)):(?: line )?(\d+)")
_NO_FILE = re.compile(r"No such file|ENOENT|FileNotFoundError|cannot find the (file|path)")
_NO_NETWORK = re.compile(
    r"network is unreachable|could not resolve|name resolution|nodename nor|getaddrinfo|ENOTFOUND|EAI_AGAIN"
    r"|ENETUNREACH|ECONNREFUSED|connection refused|fetch failed|dns error|failed to (fetch|connect|download)"
    r"|error connecting|couldn't connect|urlopen error|ConnectionError"
    r"|ENOTCACHED|network (connectivity|was|is) .{0,4}disabled|offline mode|--offline|GOPROXY=off",
    re.IGNORECASE,
)
_NO_LOGIN = re.compile(
    r"\b(auth login|not logged in|no credentials|unable to locate credentials)", re.IGNORECASE
)
_PATH = re.compile(r"""['"`‘]([^'"`’\n]+)['"`’]|([\w./\\~-]{2,})""")
_QUIET_NETWORK_EXITS = {"curl": (6, 7), "wget": (4,)}


def diagnose(outcome: Outcome, stage: Stage) -> list[Symptom]:
    """Everything that this run shows to be wrong."""
    output = outcome.output
    if outcome.fails_closed:
        outcome = replace(outcome, verdict=replace(outcome.verdict, status="failed"))
    if outcome.holders and not outcome.handler.is_async:
        message = "the command has ended, but Codex goes on waiting for a child that keeps its output open"
        fix = "Redirect the child's stdout and stderr, as in `child >/dev/null 2>&1 &`."
        return [Symptom("child-holds-output", "", message, fix, excerpt("\n".join(outcome.holders)))]
    if output.exit_code == 0 or (
        outcome.verdict.status == "blocked" and not _blocks_by_accident(output.stderr)
    ):
        return [*reply_symptoms(outcome), *_swallowed(outcome, stage)]
    if missing := _withheld(outcome, stage):
        return [not_checked(f"it {missing}", excerpt(output.stderr, 1, from_end=True))]
    symptom = _timeout(outcome) if output.timed_out else _failure(outcome, stage)
    return [] if outcome.probe.invented and symptom.rule == "hook-crashes" else [symptom]


def not_checked(reason: str, detail: str = "") -> Symptom:
    fix = "Pass --allow-network if you trust it." if "network" in reason else "Try it in Codex itself."
    return Symptom("not-checked", "", f"the hook was not fully checked: {reason}", fix, detail)


def _blocks_by_accident(stderr: str) -> bool:
    # Longer output is a tool's report that the hook passes on.
    return len(stderr.strip().splitlines()) <= 4 and bool(
        _NO_SCRIPT.search(stderr) or _ACCIDENTAL_2.search(stderr)
    )


def _withheld(outcome: Outcome, stage: Stage) -> str | None:
    """What isolation took from the hook, if that is why it failed."""
    workspace, output = stage.workspace, outcome.output
    text = f"{output.stderr[-4000:]}\n{output.error or ''}"
    source = "\n".join(workspace.blueprint.sources[outcome.handler].values())
    quietly = any(
        name in source and output.exit_code in codes for name, codes in _QUIET_NETWORK_EXITS.items()
    )
    if _NO_NETWORK.search(text) or quietly:
        return "needs the network" if workspace.isolation.offline else "needs a server that did not answer"
    if names := workspace.blueprint.withheld_variables.intersection(re.findall(r"\w+", text)):
        return f"needs {min(names)}, and hooks inherit no such variable here"
    if _NO_LOGIN.search(text):
        return "needs a login, and hooks get none here"
    paths = [quoted or bare for quoted, bare in _PATH.findall(text) if "\0" not in quoted]
    paths = [path for path in paths if re.search(r"[./\\]", path)]
    if re.search("Read-only file system|EROFS|readonly database", text) or (
        workspace.isolation.read_only and any(_is_forbidden(path, text, workspace.scratch) for path in paths)
    ):
        return "uses a file outside its copy, which it may not do here"
    for path in paths if _NO_FILE.search(text) or ".env" in text else ():
        original = workspace.original_of(path)
        is_absent = original and not os.path.exists(workspace.sandbox.cwd / path)
        if is_absent and original and (os.path.exists(original) or is_secret_file(original.name)):
            return f"needs {original.name}, which is not copied"
    if stage.earlier_failed and _NO_FILE.search(text) and not _NO_SCRIPT.search(text):
        return "needs a file that the hook of an earlier event failed to write"
    return None


def _is_forbidden(path: str, text: str, scratch: Path) -> bool:
    lines = [line for line in text.splitlines() if re.search("Permission denied|EACCES|not permitted", line)]
    is_outside = os.path.isabs(path) and not Path(path).is_relative_to(scratch)
    # The last path on the line is the one refused; a shell names itself first.
    return is_outside and any(path in line and path not in line.partition(": ")[0] for line in lines)


def _timeout(outcome: Outcome) -> Symptom:
    handler, detail = outcome.handler, excerpt(outcome.output.stderr, 2, from_end=True)
    if has_default_timeout(handler):
        message = f"the hook still runs after {PATIENCE_SECONDS} s, and Codex would wait {handler.timeout} s"
        fix = 'Find what it waits for. If it needs this long, set a "timeout", which check waits out.'
        return Symptom("hook-hangs", "", message, fix, detail, "note" if handler.is_async else None)
    message = f"the hook is killed at its timeout of {handler.timeout} s, and {consequence(outcome)}"
    capped = handler.event in ("SessionEnd", "Interrupt")
    fix = (
        "Make it quicker; this event allows 3 s at most."
        if capped
        else 'Make it quicker, or raise "timeout".'
    )
    return Symptom("hook-times-out", "", message, fix, detail)


def _failure(outcome: Outcome, stage: Stage) -> Symptom:
    output, stderr = outcome.output, outcome.output.stderr[-20_000:]
    if output.error:
        return _not_run(outcome, output.error)
    blocks = outcome.verdict.status == "blocked"
    effect = "Codex takes its exit code 2 for a block" if blocks else consequence(outcome)
    code = output.exit_code or 0
    ending = f"the hook exits with {code}" if code > 0 else f"the hook dies of signal {-code}"
    meant = None if _CRASH.search(stderr) else _wrong_exit_code(outcome)
    return _unresolved(code, stderr, effect) or meant or _crash(outcome, stage, ending, effect)


def _unresolved(code: int, stderr: str, effect: str) -> Symptom | None:
    """For a variable, a path or a program that is not there."""
    detail = excerpt(stderr, from_end=True)
    if (found := _UNSET.search(stderr)) and (name := found[1] or found[2]).isupper():
        message = f"the hook needs {name}, which Codex does not set, and {effect}"
        return Symptom("unset-variable", name, message, "Give it a default, or use the payload.", detail)
    if code == 126:
        message = f"the command cannot be executed, and {effect}"
        return Symptom("not-executable", "", message, "Run chmod +x on it.", detail)
    if lines := [line for line in stderr.splitlines() if _NO_SCRIPT.search(line)]:
        message = f"a path does not resolve, and {effect}"
        fix = 'Start the path from "$(git rev-parse --show-toplevel)" or the script\'s own folder, in quotes.'
        return Symptom("missing-script", "", message, fix, excerpt("\n".join(lines)))
    if found := _NO_PROGRAM.search(stderr):
        name = found[found.lastindex or 0]
        message = f"{name} is not installed or not on PATH, and {effect}"
        fix = "Install it, or have the hook test for it."
        return Symptom("missing-program", name, message, fix, detail, "warning")
    return None


def _not_run(outcome: Outcome, error: str) -> Symptom:
    if "which this payload does not have" in error:
        fix = "Use only fields that every payload of the event has."
        return Symptom("unknown-placeholder", error, f"{error}, so the hook fails", fix)
    if outcome.handler.type == "mcp_tool" and ("no stdio MCP server" in error or outcome.probe.invented):
        return not_checked(error)
    message = f"{excerpt(error, 1)}, and {consequence(outcome)}"
    return Symptom(
        "hook-crashes",
        error[:24],
        message,
        "Make it handle this payload.",
        excerpt(error, from_end=True) if "\n" in error else "",
    )


def _wrong_exit_code(outcome: Outcome) -> Symptom | None:
    """For a hook that meant to block."""
    event, output = outcome.handler.event, outcome.output
    detail = excerpt(output.stderr or output.stdout)
    if output.exit_code == 2 and outcome.verdict.status == "failed":
        if event not in EXIT_2_BLOCKS:
            return Symptom(
                "wrong-exit-code",
                "2",
                f"{event} cannot be blocked, so exit code 2 is a failure",
                "Exit with 0.",
                detail,
            )
        message = (
            f"exit code 2 blocks only with a reason on stderr, and there is none, so {consequence(outcome)}"
        )
        return Symptom(
            "wrong-exit-code",
            "2",
            message,
            "Print the reason on stderr, or a JSON reply with exit code 0.",
            detail,
        )
    provoked = outcome.probe.changes and output.exit_code == 1 and event in EXIT_2_BLOCKS and detail
    if outcome.verdict.status == "failed" and (provoked or holds_reply(output.stdout)):
        message = f"exit code {output.exit_code} is a failure and not a block, so {consequence(outcome)}"
        fix = "To block, print the reason on stderr and exit with 2. A JSON reply needs exit code 0."
        return Symptom("wrong-exit-code", str(output.exit_code), message, fix, detail)
    return None


def _crash(outcome: Outcome, stage: Stage, what: str, effect: str) -> Symptom:
    stderr = outcome.output.stderr[-20_000:]
    place, errors = _place(outcome, stage), _ERROR_LINE.findall(stderr)
    detail = (
        f"{place}: {excerpt(errors[-1])}"
        if place and errors
        else excerpt(stderr or outcome.output.stdout, from_end=True)
    )
    cause = place or f"exit {outcome.output.exit_code}"
    message = f"{what} on {outcome.probe.name}, and {effect}"
    return Symptom("hook-crashes", cause, message, "Make it handle this payload, and exit with 0.", detail)


def _place(outcome: Outcome, stage: Stage) -> str:
    """The innermost line of the hook's own scripts that stderr names."""
    own = {key.rpartition("/")[2] for key in stage.workspace.blueprint.sources[outcome.handler]} | {
        "<string>"
    }
    stderr = outcome.output.stderr[-20_000:]
    frames = [*reversed(_PYTHON_FRAME.findall(stderr)), *_OTHER_FRAME.findall(stderr)]
    places = ((re.split(r"[/\\]", path)[-1], line) for path, line in frames)
    return next((f"{name}:{line}" for name, line in places if name in own), "")


def _swallowed(outcome: Outcome, stage: Stage) -> Iterator[Symptom]:
    """A crash or a missing script behind `|| true`."""
    stderr = outcome.output.stderr[-20_000:]
    if outcome.verdict.status != "completed" or not stderr or outcome.probe.invented:
        return
    scripts = [key.rpartition("/")[2] for key in stage.workspace.blueprint.sources[outcome.handler] if key]
    not_started = (
        _blocks_by_accident(stderr) and _NO_SCRIPT.search(stderr) and any(name in stderr for name in scripts)
    )
    place = _place(outcome, stage) if _CRASH.search(stderr) else ""
    if (not_started or place) and not _withheld(outcome, stage):
        message = f"the hook hides an error on {outcome.probe.name}: it exits with 0 and does not do its work"
        fix = "Mend the error; Codex shows nobody the stderr of a hook that exits with 0."
        yield Symptom("swallowed-error", place, message, fix, excerpt(stderr, 2, from_end=True))
