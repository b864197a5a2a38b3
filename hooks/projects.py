"""Where a project starts, and whether Codex trusts it."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

Settings = dict[str, "Any"]

ROOT_MARKERS = (".git",)
MAX_FILE_BYTES = 1024 * 1024


def folders_in_project(cwd: str, markers: "Sequence[str]" = ROOT_MARKERS) -> list[str]:
    """The project root, each folder below it, and `cwd`; none when no folder holds a marker."""
    folders = [os.path.abspath(cwd)]
    while not any(os.path.exists(os.path.join(folders[-1], marker)) for marker in markers):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            return []
        folders.append(parent)
    return folders[::-1]


def folders_from_root(cwd: str, markers: "Sequence[str]" = ROOT_MARKERS) -> list[str]:
    """The same, but outside any project `cwd` is its own root."""
    return folders_in_project(cwd, markers) or [os.path.abspath(cwd)]


def trust_level(settings: Settings, *folders: str) -> str | None:
    """What `[projects]` says of the first of `folders` that it lists, or else of their repository."""
    projects = {os.path.normcase(path): entry for path, entry in settings.get("projects", {}).items()}
    if not projects:
        return None
    for folder in (*folders, main_checkout(folders[0])):
        for spelling in (os.path.realpath(folder), folder):
            level: str | None = projects.get(os.path.normcase(spelling), {}).get("trust_level")
            if level:
                return level
    return None


def main_checkout(folder: str) -> str:
    """The repository around `folder`. A linked worktree has the trust of the checkout that it came from."""
    root = folders_from_root(folder)[0]
    link = os.fsdecode(read_if_present(os.path.join(root, ".git"))).removeprefix("gitdir:").strip()
    worktrees = os.path.dirname(os.path.normpath(os.path.join(root, link)))
    if link and os.path.basename(worktrees) == "worktrees":
        return os.path.dirname(os.path.dirname(worktrees))
    return root


def read_if_present(path: str) -> bytes:
    # Opening a named pipe would hold the turn up until the hook's timeout.
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES)
    except PermissionError:
        # Codex goes on without a file that it may not read.
        return b""
