"""Apply a patch in Codex's format, so that hooks under replay find the files that it names."""

import re
from dataclasses import dataclass
from pathlib import Path

from .patch_hunks import apply_hunks
from .sandbox import Sandbox

_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$\n?", re.MULTILINE)
_HEREDOC = re.compile(r"""\A<<(['"]?)EOF\1\n(.*)\nEOF\Z""", re.DOTALL)
# Codex's sandbox keeps these folders of a project read-only.
_PROTECTED = (".git", ".codex", ".agents")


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
    text = _HEREDOC.sub(r"\2", text.replace("\r\n", "\n").strip())
    body = re.fullmatch(r"\s*\*\*\* Begin Patch\s*\n\s*(.*)\*\*\* End Patch\s*", text, re.DOTALL)
    before, *parts = _HEADER.split(body[1]) if body else [""]
    if before.strip() or not parts:
        raise PatchError("a patch is `*** Begin Patch`, one or more file sections, and `*** End Patch`")
    try:
        changes = [
            _plan(action, name.strip(), section.split("\n")[:-1], sandbox)
            for action, name, section in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        ]
        if len({change.path for change in changes}) < len(changes):
            raise PatchError("a file may have only one section")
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
    old = path.read_bytes().decode()
    if action == "Delete":
        if any(lines):
            raise PatchError(f"no lines may follow the deletion of {name}")
        return Change("delete", name, path, None)
    moved_to = None
    if lines and lines[0].startswith("*** Move to: "):
        name = lines.pop(0).removeprefix("*** Move to: ")
        moved_to = _inside_project(name, sandbox)
    return Change("update", name, path, apply_hunks(old, lines), moved_to)


def _inside_project(name: str, sandbox: Sandbox) -> Path:
    path = sandbox.cwd / name
    if not path.resolve().is_relative_to(sandbox.project):
        raise PatchError(f"{name} is outside the project")
    if any(path.resolve().is_relative_to(sandbox.project / folder) for folder in _PROTECTED):
        raise PatchError(f"{name} is in a folder that Codex keeps read-only")
    return path


def _write(change: Change) -> None:
    if change.content is not None:
        target = change.moved_to or change.path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(change.content.encode())
    if change.content is None or change.moved_to:
        change.path.unlink()


def summary(changes: list[Change]) -> str:
    """The list of files as Codex prints it."""
    letters = {"add": "A", "update": "M", "delete": "D"}
    return "".join(
        f"{letter} {change.name}\n"
        for action, letter in letters.items()
        for change in changes
        if change.action == action
    )
