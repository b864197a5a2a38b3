"""SessionStart: hand the effective AGENTS.md to the model."""

import os

from ..replies import CONTEXT_LIMIT_BYTES, Payload, Reply, context_reply
from .discovery import find_instructions

INTRODUCTION = (
    "Follow these AGENTS.md instructions and the files they point to. A later file overrides an earlier one."
)
CUT_NOTICE = "Cut to fit; read the rest from disk: "
MAX_NOTICE_BYTES = 4_000


def load_instructions(payload: Payload) -> Reply | None:
    files = {
        path: data.decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()
        for path, data in find_instructions(payload.get("cwd") or os.getcwd())
    }
    # UTF-16 read as UTF-8 is noise with a NUL after each letter.
    legible = {path: text for path, text in files.items() if text and "\0" not in text}
    reply = context_reply("SessionStart", _fit(legible)) if legible else {}
    # A character that Codex's size limit split in two is no fault of the file.
    garbled = [path for path, text in files.items() if "\0" in text or "\ufffd" in text[:-1]]
    if garbled:
        reply["systemMessage"] = (
            f"hookrig: Codex reads instructions as UTF-8 and garbles {', '.join(garbled)}. Save as UTF-8."
        )
    return reply or None


def _fit(files: dict[str, str]) -> str:
    """All the files under Codex's limit. Short ones stay whole, and long ones share what is left equally."""
    sections = {path: f"\n\n## {path}\n{text}" for path, text in files.items()}
    whole = INTRODUCTION + "".join(sections.values())
    if _size(whole) < CONTEXT_LIMIT_BYTES:
        return whole
    room = CONTEXT_LIMIT_BYTES - 1 - _size(INTRODUCTION + _notice(list(files)))
    kept = {}
    for done, path in enumerate(sorted(sections, key=lambda path: _size(sections[path]))):
        kept[path] = _shorten(sections[path], room // (len(sections) - done))
        room -= _size(kept[path])
    cut = [path for path in files if kept[path] != sections[path]]
    return INTRODUCTION + "".join(kept[path] for path in files) + _notice(cut)


def _notice(paths: list[str]) -> str:
    return _shorten(f"\n\n{CUT_NOTICE}{', '.join(paths)}", MAX_NOTICE_BYTES)


def _shorten(text: str, limit: int) -> str:
    if _size(text) <= limit:
        return text
    start = text.encode("utf-8", "replace")[:limit].decode("utf-8", "ignore")
    # Half a rule can say the opposite of the whole, so end with a line unless that wastes most of the room.
    whole_lines = start.rpartition("\n")[0]
    return whole_lines if len(whole_lines) > len(start) // 2 else start


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
