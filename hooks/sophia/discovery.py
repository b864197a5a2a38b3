"""Find the AGENTS.md files that Codex reads for a folder, by Codex's own rules."""

import os

from ..codex_home import codex_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Settings = dict[str, "Any"]

STANDARD_NAMES = ("AGENTS.override.md", "AGENTS.md")
DEFAULT_PROJECT_BYTES = 32 * 1024
MAX_FILE_BYTES = 1024 * 1024
# A config.toml without any of these cannot change the result, which spares most starts the TOML parser.
RELEVANT_SETTINGS = (b"project_doc_", b"project_root_markers", b"untrusted")


def find_instructions(cwd: str) -> list[tuple[str, bytes]]:
    """Each file's path and the bytes that Codex takes from it: global first, then root down to `cwd`."""
    return _global_file() + _project_files(cwd)


def folders_from_root(cwd: str, markers: "list[str] | tuple[str, ...]" = (".git",)) -> list[str]:
    """The project root, each folder below it, and `cwd`; only `cwd` when no folder holds a marker."""
    folders = [os.path.abspath(cwd)]
    while not any(os.path.exists(os.path.join(folders[-1], marker)) for marker in markers):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            return folders[:1]
        folders.append(parent)
    return folders[::-1]


def _global_file() -> list[tuple[str, bytes]]:
    for name in STANDARD_NAMES:
        path = os.path.join(codex_home(), name)
        data = _read(path)
        if data.strip():
            return [(path, data)]
    return []


def _project_files(cwd: str) -> list[tuple[str, bytes]]:
    settings = _settings(cwd)
    if trust_level(settings, cwd) == "untrusted":
        return []
    names = [*STANDARD_NAMES, *(name.strip() for name in settings.get("project_doc_fallback_filenames", ()))]
    remaining = settings.get("project_doc_max_bytes", DEFAULT_PROJECT_BYTES)
    files = []
    for folder in _project_folders(settings, cwd):
        # The first name that exists wins even when it is empty, unlike in CODEX_HOME.
        path = next(filter(os.path.isfile, (os.path.join(folder, name) for name in names)), "")
        data = _read(path)[:remaining]
        if data.strip():
            files.append((path, data))
            remaining -= len(data)
    return files


def _project_folders(settings: Settings, cwd: str) -> list[str]:
    return folders_from_root(cwd, settings.get("project_root_markers", [".git"]))


def _settings(cwd: str) -> Settings:
    """The user's config.toml, overlaid with what a trusted project says about its own documents."""
    user_config = os.path.join(codex_home(), "config.toml")
    settings = _parse(user_config) if _is_relevant(user_config) else {}
    folders = _project_folders(settings, cwd)
    for folder in folders:
        path = os.path.join(folder, ".codex", "config.toml")
        if not _is_relevant(path):
            continue
        settings = settings or _parse(user_config)
        if trust_level(settings, folder, folders[0]) == "trusted":
            settings |= {key: value for key, value in _parse(path).items() if key.startswith("project_doc_")}
    return settings


def _is_relevant(config: str) -> bool:
    data = _read(config)
    return any(setting in data for setting in RELEVANT_SETTINGS)


def _parse(config: str) -> Settings:
    from ..toml_files import read_toml

    return read_toml(config)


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
    link = os.fsdecode(_read(os.path.join(root, ".git"))).removeprefix("gitdir:").strip()
    worktrees = os.path.dirname(os.path.normpath(os.path.join(root, link)))
    if link and os.path.basename(worktrees) == "worktrees":
        return os.path.dirname(os.path.dirname(worktrees))
    return root


def _read(path: str) -> bytes:
    # Opening a named pipe would hold the turn up until the hook's timeout.
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES)
    except PermissionError:
        # Codex goes on without a file that it may not read.
        return b""
