"""A throw-away HOME, CODEX_HOME and git project, in each of the layouts that break hooks."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .errors import HarnessError

WINDOWS = sys.platform == "win32"
# Windows allows no double quote in a file name.
METACHARACTERS = "o'neil $x & (50%)" if WINDOWS else 'o\'neil "$x" & (50%)'

# Without these, programs are not found or do not start. Nothing else is inherited.
INHERITED = (
    *("PATH", "USER", "LOGNAME", "USERNAME"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMDATA"),
)


@dataclass(frozen=True)
class Layout:
    description: str
    home: str = "home"
    project: str = "project"
    subfolder: str = ""
    codex_home: Literal["in-home", "elsewhere", "unset"] = "in-home"
    symlinked: bool = False
    utf8: bool = True
    repository: bool = True


LAYOUTS = {
    "plain": Layout("plain paths"),
    "spaces": Layout("spaces in the paths", home="my home", project="my project"),
    "unicode": Layout("accents and Chinese in the paths", home="Niccolò用户", project="attività项目"),
    "metacharacters": Layout(
        "shell metacharacters in the paths",
        home=f"home {METACHARACTERS}",
        project=f"project {METACHARACTERS}",
    ),
    "symlink": Layout("a home that is a symbolic link", symlinked=True),
    "codex-home-elsewhere": Layout("CODEX_HOME outside the home", codex_home="elsewhere"),
    "codex-home-unset": Layout("CODEX_HOME not set", codex_home="unset"),
    "subfolder": Layout("Codex started in a subfolder of the project", subfolder="src/app"),
    "legacy-locale": Layout("a locale that is not UTF-8", utf8=False),
}
# A project's own hooks may count on its repository, so "all" layouts leave this one out.
NO_REPOSITORY = "no-repository"
KNOWN_LAYOUTS = LAYOUTS | {
    NO_REPOSITORY: Layout("Codex started outside any git repository", repository=False)
}

# Keyed by text, because building a Path for each file would triple the time of a walk.
FileStates = dict[str, tuple[int, int]]


@dataclass
class Sandbox:
    layout: str
    root: Path
    home: Path
    codex_home: Path
    project: Path
    # Where Codex is started, and so where hooks start.
    cwd: Path
    temp: Path
    # The whole environment of Codex and its hooks. Change it before the first step.
    env: dict[str, str]

    @property
    def codex_home_for_codex(self) -> Path:
        """Its home as Codex spells it: links are resolved only when CODEX_HOME names it."""
        return self.codex_home.resolve() if "CODEX_HOME" in self.env else self.codex_home

    def file_states(self) -> FileStates:
        """Each file's time and size, to pass to `written_since`."""
        states: FileStates = {}
        folders = [str(self.root)]
        while folders:
            try:
                for entry in list(os.scandir(folders.pop())):
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        status = entry.stat(follow_symlinks=False)
                        states[entry.path] = (status.st_mtime_ns, status.st_size)
            except OSError:
                # Tests make folders unreadable, and Codex removes its temporary files at any moment.
                continue
        return states

    def written_since(self, before: FileStates) -> list[Path]:
        """The files that were created, changed or deleted since `before`."""
        after = self.file_states()
        return sorted({Path(path) for path, _ in before.items() ^ after.items()})


def find_layout(name: str) -> Layout:
    if name not in KNOWN_LAYOUTS:
        raise HarnessError(f"there is no layout called {name!r}; choose from {', '.join(KNOWN_LAYOUTS)}")
    return KNOWN_LAYOUTS[name]


def create_sandbox(root: Path, layout: str = "plain") -> Sandbox:
    """Build `layout` inside `root`, a new or empty folder that the caller removes afterwards."""
    shape = find_layout(layout)
    # macOS and Windows reach their temporary folders through links and short names.
    root = root.resolve()
    home, project, temp = root / shape.home, root / shape.project, root / "tmp"
    if shape.symlinked:
        (root / "real-home").mkdir(parents=True)
        link_folder(home, root / "real-home")
    codex_home = root / "codex-data" if shape.codex_home == "elsewhere" else home / ".codex"
    cwd = project / shape.subfolder
    for folder in (home, codex_home, cwd, temp):
        folder.mkdir(parents=True, exist_ok=True)
    env = _environment(home, temp, shape.utf8)
    if shape.repository:
        _create_repository(project)
    else:
        env["GIT_CEILING_DIRECTORIES"] = str(root)
    if shape.codex_home != "unset":
        env["CODEX_HOME"] = str(codex_home)
    return Sandbox(layout, root, home, codex_home, project, cwd, temp, env)


def link_folder(link: Path, target: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        # A symbolic link needs a privilege on Windows; a junction does not.
        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target, target_is_directory=True)


def _create_repository(project: Path) -> None:
    # The least that git accepts as a repository. It needs no git and takes no process.
    for folder in ("objects", "refs/heads"):
        (project / ".git" / folder).mkdir(parents=True, exist_ok=True)
    (project / ".git" / "HEAD").write_bytes(b"ref: refs/heads/main\n")


def _environment(home: Path, temp: Path, utf8: bool) -> dict[str, str]:
    folders = {
        "HOME": home,
        "USERPROFILE": home,
        "APPDATA": home / "AppData" / "Roaming",
        "LOCALAPPDATA": home / "AppData" / "Local",
        "XDG_CONFIG_HOME": home / ".config",
        "XDG_CACHE_HOME": home / ".cache",
        "XDG_DATA_HOME": home / ".local" / "share",
        "XDG_STATE_HOME": home / ".local" / "state",
        "TMPDIR": temp,
        "TEMP": temp,
        "TMP": temp,
    }
    env = {name: os.environ[name] for name in INHERITED if name in os.environ}
    env |= {name: str(folder) for name, folder in folders.items()}
    if utf8:
        return env | {"LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
    # C is the one legacy locale that every machine has. Python swaps it for UTF-8 unless told not to.
    return env | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
