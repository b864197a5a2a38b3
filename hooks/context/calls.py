"""Describe a tool call for the journal. Text is masked before it is cut, so no half secret is left."""

import os

from ..patch_format import holds_patch, patch_changes
from ..replies import Payload
from ..rollout_calls import Call, tool_call
from .excerpts import clip_middle
from .journal import Journal
from .secrets import mask_secrets

MAX_SUBJECT_LENGTH = 2000
# Masking looks at this much around what is kept, which is enough for a whole private key.
MASK_WINDOW = 32_000


def call_of_payload(payload: Payload) -> Call:
    name, arguments = payload.get("tool_name"), payload.get("tool_input")
    if not isinstance(name, str):
        raise ValueError("the payload has no tool_name")
    call_id = str(payload.get("tool_use_id") or os.urandom(8).hex())[:100]
    match name, arguments:
        case "Bash" | "apply_patch", {"command": str(text)}:
            is_patch = name == "apply_patch" or holds_patch(text)
            call = Call(call_id, "patch") if is_patch else Call(call_id, "command", text)
            call.changes = patch_changes(text) if is_patch else {}
            return call
    return tool_call(call_id, name, arguments)


def record_start(journal: Journal, call: Call, project: str) -> None:
    files = files_of(call, project)
    journal.add("start", id=call.id, call=call.kind, subject=subject_of(call, files), files=files)


def subject_of(call: Call, files: dict[str, str]) -> str:
    if call.kind == "patch":
        return clip_middle(f"apply_patch {', '.join(files)}".rstrip(), MAX_SUBJECT_LENGTH)
    return masked_excerpt(call.subject.strip(), MAX_SUBJECT_LENGTH)


def masked_excerpt(text: str, limit: int) -> str:
    return clip_middle(mask_secrets(clip_middle(text, MASK_WINDOW)), limit)


def files_of(call: Call, project: str) -> dict[str, str]:
    return {relative_path(path, project): action for path, action in call.changes.items()}


def relative_path(path: str, project: str) -> str:
    """`path` from the project, with forward slashes. One outside it is given in full."""
    # No file has a NUL or half a surrogate pair in its name, and `realpath` would raise.
    path = os.path.normpath(os.path.join(project, path.replace("\0", "").encode(errors="replace").decode()))
    for resolve in (os.path.normpath, os.path.realpath):
        root, full = os.path.join(resolve(project), ""), os.path.join(resolve(path), "")
        if os.path.normcase(full).startswith(os.path.normcase(root)):
            path = full[len(root) : -1] or "."
            break
    return masked_excerpt(path.replace(os.sep, "/"), 400)
