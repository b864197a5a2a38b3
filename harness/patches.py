"""Apply a patch in Codex's format, so that hooks under replay find the files that it names."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..hooks.patch_format import Section, read_sections
from .patch_hunks import apply_hunks
from .sandbox import Sandbox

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
    body = re.fullmatch(r"\s*\*\*\* Begin Patch\s*\n\s*(.*)\n[ \t]*\*\*\* End Patch\s*", text, re.DOTALL)
    before, sections = read_sections(body[1] if body else "")
    if "".join(before).strip() or not sections:
        raise PatchError("a patch is `*** Begin Patch`, one or more file sections, and `*** End Patch`")
    try:
        changes = [_plan(section, sandbox) for section in sections]
        if len({change.path for change in changes}) < len(changes):
            raise PatchError("a file may have only one section")
        for change in changes:
            _write(change)
    except (OSError, ValueError) as error:
        raise PatchError(str(error)) from error
    return changes


def _plan(section: Section, sandbox: Sandbox) -> Change:
    name, lines = section.name, section.lines
    path = _inside_project(name, sandbox)
    if section.action == "add":
        if not all(line.startswith("+") for line in lines):
            raise PatchError(f"each line of the new file {name} must start with +")
        return Change("add", name, path, "".join(line[1:] + "\n" for line in lines))
    old = path.read_bytes().decode()
    if section.action == "delete":
        if any(lines):
            raise PatchError(f"no lines may follow the deletion of {name}")
        return Change("delete", name, path, None)
    moved_to = _inside_project(section.moved_to, sandbox) if section.moved_to else None
    return Change("update", section.moved_to or name, path, apply_hunks(old, lines), moved_to)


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
