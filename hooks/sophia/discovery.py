"""Find the AGENTS.md files that Codex reads for a folder, by Codex's own rules."""

import os

from ..codex_home import codex_home
from ..projects import ROOT_MARKERS, Settings, folders_from_root, read_if_present, trust_level

STANDARD_NAMES = ("AGENTS.override.md", "AGENTS.md")
DEFAULT_PROJECT_BYTES = 32 * 1024
# A config.toml without any of these cannot change the result, which spares most starts the TOML parser.
RELEVANT_SETTINGS = (b"project_doc_", b"project_root_markers", b"untrusted")


def find_instructions(cwd: str) -> list[tuple[str, bytes]]:
    """Each file's path and the bytes that Codex takes from it: global first, then root down to `cwd`."""
    return _global_file() + _project_files(cwd)


def _global_file() -> list[tuple[str, bytes]]:
    for name in STANDARD_NAMES:
        path = os.path.join(codex_home(), name)
        data = read_if_present(path)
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
        data = read_if_present(path)[:remaining]
        if data.strip():
            files.append((path, data))
            remaining -= len(data)
    return files


def _project_folders(settings: Settings, cwd: str) -> list[str]:
    return folders_from_root(cwd, settings.get("project_root_markers", ROOT_MARKERS))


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
    data = read_if_present(config)
    return any(setting in data for setting in RELEVANT_SETTINGS)


def _parse(config: str) -> Settings:
    from ..toml_files import read_toml

    return read_toml(config)
