"""Turn tool calls into journal events. Text is masked before it is cut, so no half secret is left."""

import os
import re
from binascii import crc32

from ..replies import Payload
from ..rollout_calls import Call, tool_call
from .digest import Event
from .excerpts import clip, clip_middle, one_line
from .journal import Journal
from .patches import PATCH_START, patch_changes
from .secrets import mask_secrets

MAX_SUBJECT_LENGTH = 2000
MAX_OUTPUT_LENGTH = 1500
# Masking looks at this much around what is kept, which is enough for a whole private key.
MASK_WINDOW = 32_000
LABEL_BYTES = 160
# A search for something would find the earlier searches for it.
UNSEARCHABLE_TOOLS = ("__ctx_search", "__ctx_read", "__ctx_stats", "__ctx_doctor", "__ctx_purge")
# These only choose which line of a failed call's output to show.
TELLING_WORDS = ("error", "fail", "fatal", "panic", "denied", "not found", "cannot", "错误", "失败")
# The last word of a runner says that something failed, but not what.
SUMMARY_STARTS = ("=", "make", "npm err", "failed (", "error: could not compile", "error: test failed")


def call_of_payload(payload: Payload) -> Call:
    name, arguments = payload.get("tool_name"), payload.get("tool_input")
    if not isinstance(name, str):
        raise ValueError("the payload has no tool_name")
    call_id = str(payload.get("tool_use_id") or os.urandom(8).hex())[:100]
    match name, arguments:
        case "Bash" | "apply_patch", {"command": str(text)}:
            is_patch = name == "apply_patch" or ("apply_patch" in text and f"\n{PATCH_START}" in text)
            call = Call(call_id, "patch") if is_patch else Call(call_id, "command", text)
            call.changes = patch_changes(text) if is_patch else {}
            return call
    return tool_call(call_id, name, arguments)


def record_start(journal: Journal, call: Call, project: str) -> None:
    files = _files(call, project)
    journal.add("start", id=call.id, call=call.kind, subject=_subject(call, files), files=files)


def record_unfinished(journal: Journal, start: Event, project: str) -> None:
    call = Call(start["id"], start["call"], start["subject"])
    call.changes = start["files"]
    record_end(journal, call, project)


def record_end(journal: Journal, call: Call, project: str) -> None:
    _unwrap_shell_code(call)
    files = _files(call, project)
    subject = _subject(call, files)
    folder = _relative(call.folder, project) if call.folder else "."
    status = _status(call) + ("" if folder == "." else f" in {folder}")
    whole = _masked_excerpt(call.subject, MASK_WINDOW) if len(call.subject) > MAX_SUBJECT_LENGTH else subject
    key = f"{crc32(one_line(f'{call.kind} {folder} {whole}').encode()):x}"
    event: Event = {"id": call.id, "key": key, "outcome": call.outcome, "text": f"{subject}\n[{status}]"}
    if call.outcome == "ok" and files:
        event["files"] = files
    # A search that finds nothing exits with 1, and leaves nothing to mend.
    if call.outcome == "failed" and not (call.only_looks and call.exit_code == 1 and not call.output):
        output = _failure_output(call.output, project)
        event["text"] += f"\n{output}".rstrip()
        event["failure"] = _failure(call, subject, folder, output, list(files))
    if call.kind == "tool" and subject.partition(" ")[0].endswith(UNSEARCHABLE_TOOLS):
        del event["text"]
        event.pop("failure", None)
    journal.add(call.kind, **event)
    for commit in _commits(call):
        label = clip(mask_secrets(commit), LABEL_BYTES)
        journal.add("commit", label=label, text=f"Commit {label}")


def _failure(call: Call, subject: str, folder: str, output: str, paths: list[str]) -> Event:
    return {
        "label": clip(one_line(subject), LABEL_BYTES),
        "status": _status(call),
        "folder": folder,
        "line": clip(one_line(_telling_line(output)), LABEL_BYTES),
        "paths": ([path for path in paths if path in output] or paths)[:20],
        "minor": call.only_looks,
    }


def _unwrap_shell_code(call: Call) -> None:
    """A command is the same command in ctx_execute, so either way of running it settles the other."""
    match call.tool.rpartition("__")[2], call.arguments:
        case "ctx_execute", {"language": "shell", "code": str(code), **others}:
            call.kind, call.subject, call.folder = "command", code, str(others.get("cwd") or "")


def _subject(call: Call, files: dict[str, str]) -> str:
    if call.kind == "patch":
        return clip_middle(f"apply_patch {', '.join(files)}".rstrip(), MAX_SUBJECT_LENGTH)
    return _masked_excerpt(call.subject.strip(), MAX_SUBJECT_LENGTH)


def _masked_excerpt(text: str, limit: int) -> str:
    return clip_middle(mask_secrets(clip_middle(text, MASK_WINDOW)), limit)


def _status(call: Call) -> str:
    if call.exit_code is not None:
        return f"{'failed, ' if call.exit_code else ''}exit {call.exit_code}"
    return "outcome unknown" if call.outcome == "unknown" else call.outcome


def _files(call: Call, project: str) -> dict[str, str]:
    return {_relative(path, project): action for path, action in call.changes.items()}


def _relative(path: str, project: str) -> str:
    """`path` from the project, with forward slashes. One outside it is given in full."""
    path = os.path.normpath(os.path.join(project, path.replace("\0", "")))
    for resolve in (os.path.normpath, os.path.realpath):
        root, full = os.path.join(resolve(project), ""), os.path.join(resolve(path), "")
        if os.path.normcase(full).startswith(os.path.normcase(root)):
            path = full[len(root) : -1] or "."
            break
    return _masked_excerpt(path.replace(os.sep, "/"), 400)


def _failure_output(output: str, project: str) -> str:
    output = clip_middle(output, MASK_WINDOW).replace(os.path.join(project, ""), "")
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    return _masked_excerpt(output.strip(), MAX_OUTPUT_LENGTH)


def _telling_line(output: str) -> str:
    lines = [line for line in map(str.strip, output.splitlines()) if line] or [""]
    telling = [line for line in lines if any(word in line.lower() for word in TELLING_WORDS)]
    specific = [line for line in telling if not line.lower().startswith(SUMMARY_STARTS)]
    return (specific or telling or lines)[-1]


def _commits(call: Call) -> list[str]:
    """What Git confirmed as `[main 1a2b3c4] Subject`, or else the message of a quiet commit."""
    words = call.subject.split() if call.kind == "command" and "commit" in call.subject else []
    if "commit" not in words or not any(word.endswith(("git", "git.exe")) for word in words):
        return []
    confirmed = re.findall(r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)", call.output)
    if confirmed or call.outcome != "ok" or call.output.strip() or "||" in call.subject:
        return [f"{revision} {subject.strip()}" for revision, subject in confirmed]
    quiet = r"""(?:^|&& )git commit (?:-[-\w]+ )*-\w*m ?(?:"([^"\n$]+)"|'([^'\n]+)')"""
    return ["".join(message) for message in re.findall(quiet, call.subject)]
