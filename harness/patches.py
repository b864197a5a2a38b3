"""Apply a patch in Codex's format, so that hooks under replay find the files that it names."""

import re
from dataclasses import dataclass
from pathlib import Path

from .sandbox import Sandbox

_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$\n?", re.MULTILINE)


class PatchError(ValueError):
    """Why Codex would refuse a patch. It then fires no PostToolUse."""


@dataclass(frozen=True)
class Change:
    action: str
    # The name as the patch spells it, after any move.
    name: str
    path: Path
    # None deletes the file.
    content: str | None
    moved_to: Path | None = None


def apply_patch(text: str, sandbox: Sandbox) -> list[Change]:
    """Make every change, or none."""
    body = re.fullmatch(
        r"\s*\*\*\* Begin Patch\s*\n(.*)\*\*\* End Patch\s*", text.replace("\r\n", "\n"), re.DOTALL
    )
    before, *parts = _HEADER.split(body[1]) if body else [""]
    if before.strip() or not parts:
        raise PatchError("a patch is `*** Begin Patch`, one or more file sections, and `*** End Patch`")
    try:
        changes = [
            _plan(action, name.strip(), section.split("\n")[:-1], sandbox)
            for action, name, section in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        ]
        for change in changes:
            _write(change)
    except (OSError, ValueError) as error:
        raise PatchError(str(error)) from error
    return changes


def _plan(action: str, name: str, lines: list[str], sandbox: Sandbox) -> Change:
    path = _inside_project(name, sandbox)
    if action == "Add":
        if not all(line.startswith("+") for line in lines):
            raise PatchError(f"each line of the new file {name} must start with +")
        return Change("add", name, path, "".join(line[1:] + "\n" for line in lines))
    old = path.read_bytes()
    if action == "Delete":
        return Change("delete", name, path, None)
    moved_to = None
    if lines and lines[0].startswith("*** Move to: "):
        name = lines.pop(0).removeprefix("*** Move to: ")
        moved_to = _inside_project(name, sandbox)
    return Change(
        "update", name, path, _updated(old.decode().removesuffix("\n").split("\n"), lines), moved_to
    )


def _inside_project(name: str, sandbox: Sandbox) -> Path:
    path = sandbox.cwd / name
    if not path.resolve().is_relative_to(sandbox.project):
        raise PatchError(f"{name} is outside the project")
    return path


def _updated(lines: list[str], patch: list[str]) -> str:
    hunks: list[list[str]] = []
    for line in patch:
        if line.startswith("@@") or not hunks:
            hunks.append([])
        if line != "*** End of File":
            hunks[-1].append(line)
    if not hunks:
        raise PatchError("an update has no hunk")
    position = 0
    for hunk in hunks:
        if hunk and hunk[0].startswith("@@") and (anchor := hunk.pop(0)[2:].strip()):
            position = _find([anchor], lines, position) + 1
        if any(line[:1] not in " +-" for line in hunk):
            raise PatchError("each line of a hunk must start with a space, + or -")
        old = [line[1:] for line in hunk if not line.startswith("+")]
        new = [line[1:] for line in hunk if not line.startswith("-")]
        start = _find(old, lines, position) if old else len(lines)
        lines[start : start + len(old)] = new
        position = start + len(new) if old else position
    return "\n".join(lines) + "\n"


def _find(wanted: list[str], lines: list[str], position: int) -> int:
    # Codex tries an exact match first, then one that ignores the space around each line.
    for clean in (str, str.strip):
        target, haystack = [*map(clean, wanted)], [*map(clean, lines)]
        for start in range(position, len(lines) - len(wanted) + 1):
            if haystack[start] == target[0] and haystack[start : start + len(wanted)] == target:
                return start
    raise PatchError(f"the lines to change were not found: {wanted[0]}")


def _write(change: Change) -> None:
    if change.content is None or change.moved_to:
        change.path.unlink()
    if change.content is not None:
        target = change.moved_to or change.path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(change.content.encode())


def summary(changes: list[Change]) -> str:
    """The list of files as Codex prints it."""
    letters = {"add": "A", "update": "M", "delete": "D"}
    return "".join(
        f"{letter} {change.name}\n"
        for action, letter in letters.items()
        for change in changes
        if change.action == action
    )
