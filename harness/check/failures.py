"""Why a hook did not run to its end, read from its exit code and stderr."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..contract import EXIT_2_BLOCKS
from ..lint.variables import is_never_set
from .stage import PATIENCE_SECONDS, Outcome, Stage, has_default_timeout
from .symptoms import Symptom, consequence, excerpt, holds_reply, reply_symptoms
from .withholding import NO_FILE, NO_SCRIPT, not_checked, withheld

_NO_PROGRAM = re.compile(
    r"command not found: (\S+)|(?<![^\s:])([^\s:]+): (?:command )?not found"
    r"|env: .(\S+).: No such file|term '(.+?)' is not rec|spawn(?:Sync)? ([\w.-]+) ENOENT"
    r"|raise child_exception_type.*\n(?:\s+[\^~]+\n)?FileNotFoundError: .*'([\w.-]+)'"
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
_SHELL_ERROR = re.compile(r"^\S*sh: (line )?\d+: ", re.MULTILINE)
_NO_MODULE = re.compile(r"Cannot find (module|package)|No module named")
_VARIABLE_PATH = re.compile(r"""\$\{?(\w+)\}?"?(/[\w./-]+)""")
_ERROR_LINE = re.compile(r"^(?:[\w.]*(?:Error|Exception)\b|jq: |panic: ).*", re.MULTILINE)
UTF8_FIX = (
    'Read and write bytes, or name the encoding: json.load(sys.stdin.buffer), open(path, encoding="utf-8").'
)
CODEX_HOME_FIX = 'Write "${CODEX_HOME:-$HOME/.codex}".'
ROOT_FIX = 'Use "$(git rev-parse --show-toplevel)" or the script\'s own folder.'
_PYTHON_FRAME = re.compile(r'^  File "(.+)", line (\d+)', re.MULTILINE)
_OTHER_FRAME = re.compile(r"(?<![\w.-])([\w.-]+\.(?:[cm]?[jt]s|sh|rb|pl)):(?: line )?(\d+)")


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
    if emptied := _emptied_path(outcome, stage):
        return [emptied]
    if missing := withheld(outcome, stage):
        return [not_checked(f"it {missing}", excerpt(output.stderr, 1, from_end=True))]
    symptom = _timeout(outcome) if output.timed_out else _failure(outcome, stage)
    return [] if outcome.probe.invented and symptom.rule == "hook-crashes" else [symptom]


def _blocks_by_accident(stderr: str) -> bool:
    # Longer output is a tool's report that the hook passes on.
    return len(stderr.strip().splitlines()) <= 4 and bool(
        NO_SCRIPT.search(stderr) or _ACCIDENTAL_2.search(stderr)
    )


def _emptied_path(outcome: Outcome, stage: Stage) -> Symptom | None:
    """For `$NAME/file`, which is `/file` while the variable is not set."""
    source = "\n".join(stage.workspace.blueprint.sources[outcome.handler].values())
    stderr = outcome.output.stderr[-20_000:]
    for name, path in _VARIABLE_PATH.findall(source):
        is_unset = (is_never_set(name) or name == "CODEX_HOME") and name not in stage.variables
        if is_unset and re.search(rf"""(?<![^\s'"‘]){re.escape(path)}""", stderr):
            cause, fix = (
                ("the variable is empty", CODEX_HOME_FIX)
                if name == "CODEX_HOME"
                else (f"Codex does not set {name}", ROOT_FIX)
            )
            message = f"{cause}, so the hook uses {path}, and {_effect(outcome)}"
            return Symptom("unset-variable", name, message, fix, excerpt(stderr, from_end=True))
    return None


def _effect(outcome: Outcome) -> str:
    blocks = outcome.verdict.status == "blocked"
    return "Codex takes its exit code 2 for a block" if blocks else consequence(outcome)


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
    effect, code = _effect(outcome), output.exit_code or 0
    ending = f"the hook exits with {code}" if code > 0 else f"the hook dies of signal {-code}"
    meant = None if _CRASH.search(stderr) or _SHELL_ERROR.search(stderr) else _wrong_exit_code(outcome)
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
    if lines := [line for line in stderr.splitlines() if NO_SCRIPT.search(line)]:
        message = f"a path does not resolve, and {effect}"
        fix = 'Start the path from "$(git rev-parse --show-toplevel)" or the script\'s own folder, in quotes.'
        if "not a git repository" in stderr:
            fix = "The project is no git repository: run git init, or write the full path."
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
    place = _place(outcome, stage)
    cause = place or f"exit {outcome.output.exit_code}"
    message = f"{what} on {outcome.probe.name}, and {effect}"
    return Symptom("hook-crashes", cause, message, _crash_fix(outcome, stderr), _error_text(outcome, place))


def _crash_fix(outcome: Outcome, stderr: str) -> str:
    if _NO_MODULE.search(stderr):
        return "Install the module for the interpreter that the command starts, or correct the import."
    if re.search("Unicode(De|En)codeError", stderr):
        return UTF8_FIX
    if "/dev/tty" in stderr:
        return "Do without a terminal; Codex gives hooks none."
    if nulls := [name for name, value in outcome.payload.items() if value is None]:
        return f"Make it handle this payload, in which {nulls[0]} is null."
    if not (stderr or outcome.output.stdout):
        return "End with `exit 0`, and under `set -e` allow for a `grep`, `read` or test that fails."
    is_deliberate = outcome.output.exit_code == 1 and not (
        _CRASH.search(stderr) or _SHELL_ERROR.search(stderr)
    )
    if is_deliberate and outcome.handler.event in EXIT_2_BLOCKS:
        return "If it means to block, exit with 2. Otherwise make it handle this payload, and exit with 0."
    return "Make it handle this payload, and exit with 0."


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
        _blocks_by_accident(stderr) and NO_SCRIPT.search(stderr) and any(name in stderr for name in scripts)
    )
    # `|| true` is how an author says that a program, such as a notifier, is optional.
    place = _place(outcome, stage) if _CRASH.search(stderr) and not _NO_PROGRAM.search(stderr) else ""
    if (not_started or place) and not withheld(outcome, stage):
        symptom = swallowed_error(outcome, place)
        is_expected = place and _lacks_own_state(symptom.detail, stage)
        yield replace(symptom, severity="note") if is_expected else symptom


def _lacks_own_state(error: str, stage: Stage) -> bool:
    """A hook may log, and rightly get over, the absence of what it keeps from run to run."""
    sandbox = stage.workspace.sandbox
    is_state = any(str(folder) in error for folder in (sandbox.home, sandbox.codex_home, sandbox.temp))
    is_shipped = "PLUGIN_ROOT" in stage.variables and stage.variables["PLUGIN_ROOT"] in error
    return bool(NO_FILE.search(error)) and is_state and not is_shipped


def swallowed_error(outcome: Outcome, place: str) -> Symptom:
    message = f"the hook hides an error on {outcome.probe.name}: it exits with 0 and does not do its work"
    fix = "Mend the error; Codex shows nobody the stderr of a hook that exits with 0."
    return Symptom("swallowed-error", place, message, fix, _error_text(outcome, place))


def _error_text(outcome: Outcome, place: str) -> str:
    stderr = outcome.output.stderr[-20_000:]
    if errors := _ERROR_LINE.findall(stderr):
        return f"{place}: {excerpt(errors[-1])}".removeprefix(": ")
    return excerpt(stderr or outcome.output.stdout, from_end=True)
