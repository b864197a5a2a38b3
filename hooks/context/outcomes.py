"""Record how a tool call ended."""

import os
from binascii import crc32

from ..patch_format import holds_patch
from ..rollout_calls import Call
from .calls import MASK_WINDOW, MAX_SUBJECT_LENGTH, files_of, masked_excerpt, relative_path, subject_of
from .digest import Event
from .excerpts import clip, clip_middle, one_line, without_escapes
from .journal import Journal
from .secrets import mask_secrets
from .shell_commands import commits, essence, unwrap_patches

MAX_OUTPUT_LENGTH = 1500
LABEL_BYTES = 160
MAX_STEPS, MAX_STEP_LENGTH = 5, 300
# A search for something would find the earlier searches for it.
UNSEARCHABLE_TOOLS = ("__ctx_search", "__ctx_read", "__ctx_stats", "__ctx_doctor", "__ctx_purge")
# These only choose which line of a failed call's output to show.
TELLING_WORDS = ("error", "fail", "fatal", "panic", "denied", "not found", "cannot", "错误", "失败")
# The last word of a runner says that something failed, but not what.
SUMMARY_STARTS = (
    *("=", "make", "npm err", "failed (", "error: could not compile", "error: test failed", "test result:"),
    *("tests:", "test suites:", "fail\t", "failures:", "elifecycle", "build failed"),
)


def record_unfinished(journal: Journal, start: Event, project: str) -> None:
    call = Call(start["id"], start["call"], start["subject"])
    call.changes = start["files"]
    record_end(journal, call, project)


def record_end(journal: Journal, call: Call, project: str) -> None:
    inner = []
    if call.tool.endswith("_execute"):
        from .own_tools import commands_in

        inner = commands_in(call)
    for each in inner or [call]:
        if each.kind == "command" and holds_patch(each.subject):
            unwrap_patches(each)
        journal.add(each.kind, **_end_event(each, project))
        for commit in commits(each):
            label = clip(mask_secrets(commit), LABEL_BYTES)
            journal.add("commit", label=label, text=f"Commit {label}")


def _end_event(call: Call, project: str) -> Event:
    files = files_of(call, project)
    subject = subject_of(call, files)
    folder = relative_path(call.folder, project) if call.folder else "."
    status = _status(call) + ("" if folder == "." else f" in {folder}")
    event: Event = {"id": call.id, "key": _key(call, subject, project), "outcome": call.outcome}
    # A command may apply a patch and fail afterwards.
    if files and (call.outcome == "ok" or call.kind == "command"):
        event["files"] = files
    if call.tool == "update_plan":
        event["plan"] = _open_steps(call.arguments)
    if call.kind == "tool" and subject.partition(" ")[0].endswith(UNSEARCHABLE_TOOLS):
        return event
    event["text"] = f"{subject}\n[{status}]"
    # A search that finds nothing exits with 1, and leaves nothing to mend.
    if call.outcome == "failed" and not (call.only_looks and call.exit_code == 1 and not call.output):
        output = _failure_output(call.output, project)
        event["text"] += f"\n{output}".rstrip()
        event["failure"] = _failure(
            call, subject, folder, output, list(files) if call.kind == "patch" else []
        )
    return event


def _open_steps(arguments: object) -> list[str]:
    match arguments:
        case {"plan": list(steps)}:
            left = [step for step in steps if isinstance(step, dict) and step.get("status") != "completed"]
            return [masked_excerpt(str(step.get("step")), MAX_STEP_LENGTH) for step in left[:MAX_STEPS]]
    return []


def _key(call: Call, subject: str, project: str) -> str:
    """The same for every run of one command in one folder, and for a tool with the same arguments."""
    whole = masked_excerpt(call.subject, MASK_WINDOW) if len(call.subject) > MAX_SUBJECT_LENGTH else subject
    words, folder = essence(whole.strip(), call.folder)
    parts = [call.kind, relative_path(folder, project) if folder else ".", *words]
    return f"{crc32(one_line(' '.join(parts)).encode()):x}"


def _failure(call: Call, subject: str, folder: str, output: str, paths: list[str]) -> Event:
    return {
        "label": clip(one_line(subject), LABEL_BYTES),
        "status": _status(call),
        "folder": folder,
        "line": clip(one_line(_telling_line(output)), LABEL_BYTES),
        "paths": ([path for path in paths if path in output] or paths)[:20],
        # A snippet that failed is mended and not repeated, so nothing will ever clear it.
        "minor": call.only_looks or "__ctx_" in call.tool,
    }


def _status(call: Call) -> str:
    if call.exit_code is not None:
        return f"{'failed, ' if call.exit_code else ''}exit {call.exit_code}"
    return "outcome unknown" if call.outcome == "unknown" else call.outcome


def _failure_output(output: str, project: str) -> str:
    output = without_escapes(clip_middle(output, MASK_WINDOW)).replace(os.path.join(project, ""), "")
    return masked_excerpt(output.strip(), MAX_OUTPUT_LENGTH)


def _telling_line(output: str) -> str:
    lines = [line for line in map(str.strip, output.splitlines()) if line] or [""]
    telling = [line for line in lines if any(word in line.lower() for word in TELLING_WORDS)]
    specific = [line for line in telling if not _is_summary(line.lower())]
    return (specific or telling or lines)[-1]


def _is_summary(line: str) -> bool:
    count, _, rest = line.partition(" ")
    is_count = count.isdecimal() and rest.startswith(("fail", "passed", "error"))
    return is_count or line == "fail" or line.startswith(SUMMARY_STARTS)
