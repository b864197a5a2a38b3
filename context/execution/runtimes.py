"""The languages, the programs that can run each, and which of them are installed."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from ...hooks.projects import folders_from_root

WINDOWS = sys.platform == "win32"

# The first program that is installed and fit runs the language.
LANGUAGES = {
    "javascript": ("node", "bun", "deno"),
    "typescript": ("tsx", "bun", "deno", "node"),
    "python": ("python", "py") if WINDOWS else ("python3", "python"),
    "shell": ("bash", "pwsh", "powershell") if WINDOWS else ("bash", "sh"),
    "ruby": ("ruby",),
    "go": ("go",),
    "rust": ("rustc",),
    "php": ("php",),
    "perl": ("perl",),
    "r": ("Rscript",),
    "elixir": ("elixir",),
    "csharp": ("dotnet", "dotnet-script"),
}
NEEDS = {language: " or ".join(programs) for language, programs in LANGUAGES.items()} | {
    "typescript": "tsx, bun, deno, or node 22.18 or later",
    "csharp": "the .NET SDK 10 or later, or dotnet-script",
}
# Where a project keeps runtimes of its own, which come before those on PATH.
_SCRIPTS = "Scripts" if WINDOWS else "bin"
PROJECT_RUNTIMES = {
    "python": (f".venv/{_SCRIPTS}", f"venv/{_SCRIPTS}"),
    "typescript": ("node_modules/.bin",),
}

# The program's name in the table, and its path.
Runtime = tuple[str, str]


def find_runtime(language: str, start: Path) -> Runtime | None:
    """The runtime for code that runs in the folder `start`."""
    names = LANGUAGES[language]
    # Judging a program's fitness runs it, and a repository's own must not run before a call is approved.
    own, on_path = _project_folders(language, start), os.get_exec_path()
    candidates = [(name, own) for name in names if (language, name) not in _FITNESS]
    for name, folders in candidates + [(name, on_path) for name in names]:
        path = find_program(name, folders)
        if path and _FITNESS.get((language, name), bool)(path):
            return name, path
    return None


def installed_languages(start: Path) -> list[str]:
    return [language for language in LANGUAGES if find_runtime(language, start)]


def find_program(name: str, folders: list[str]) -> str | None:
    """Unlike shutil.which on Windows, this never takes a program from the current folder."""
    if WINDOWS and name == "bash" and (git := find_program("git", folders)):
        folders = [*folders, str(Path(git).parents[1] / "bin")]
    for folder in folders:
        # What Windows puts in these two leads to WSL or to the Store.
        if not os.path.isabs(folder) or (name in ("bash", "python") and _is_windows_stub(folder)):
            continue
        for suffix in (".exe", ".cmd", ".bat") if WINDOWS else ("",):
            if os.access(path := os.path.join(folder, name + suffix), os.X_OK) and os.path.isfile(path):
                return path
    return None


def _is_windows_stub(folder: str) -> bool:
    return WINDOWS and Path(folder).name.lower() in ("system32", "windowsapps")


def _project_folders(language: str, start: Path) -> list[str]:
    """From `start` up to the root of its repository. Outside a repository, only `start` is trusted."""
    if language not in PROJECT_RUNTIMES:
        return []
    folders = reversed(folders_from_root(str(start)))
    return [str(Path(folder, inside)) for folder in folders for inside in PROJECT_RUNTIMES[language]]


_node_versions: dict[str, tuple[int, ...]] = {}


def node_version(path: str) -> tuple[int, ...]:
    if path not in _node_versions:
        import subprocess

        try:
            done = subprocess.run(
                [path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=5
            )
            _node_versions[path] = tuple(map(int, done.stdout.lstrip(b"v").split(b".")[:2]))
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return ()
    return _node_versions[path]


def _builds_single_files(dotnet: str) -> bool:
    """That takes SDK 10. Asking dotnet itself would take longer than the server's whole start-up."""
    versions = (sdk.name.partition(".")[0] for sdk in Path(dotnet).resolve().parent.glob("sdk/*"))
    return any(major.isdigit() and int(major) >= 10 for major in versions)


_FITNESS: dict[tuple[str, str], Callable[[str], bool]] = {
    ("typescript", "node"): lambda path: node_version(path) >= (22, 18),
    ("csharp", "dotnet"): _builds_single_files,
}
