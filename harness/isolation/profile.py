"""Bring along what hooks name in the user's profile, which is never copied whole."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from .secrets import credential_stores, is_secret_file
from .trees import Entry, Plan, is_venv

_PROGRAM_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".bash", ".zsh")
_UNIT_MARKERS = (".git", "package.json", "pyproject.toml")
_HOME_WORDS = r"~|\$\{?HOME\}?|\$env:USERPROFILE|%USERPROFILE%"
_CODEX_HOME_WORDS = r"\$CODEX_HOME|\$\{CODEX_HOME[^}]*\}|\$env:CODEX_HOME"
_TAIL = r"""["']?[/\\]((?:[\w.@+/ -]|\\)+)"""


def readings(tail: str) -> list[str]:
    """Where a path that may hold spaces could end, the longest first."""
    words = tail.replace("\\ ", " ").replace("\\", "/").split(" ")[:8]
    return [" ".join(words[:count]).rstrip("/") for count in range(len(words), 0, -1)]


def is_program(path: Path) -> bool:
    return os.path.isfile(path) and (path.suffix in _PROGRAM_SUFFIXES or os.access(path, os.X_OK))


def _is_unit(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in _UNIT_MARKERS)


@dataclass
class Profile:
    plan: Plan
    originals: dict[Path, str]
    home: Path
    codex_home: Path

    def bring_named(self, text: str, programs_only: bool) -> None:
        profiles = [path for path, area in self.originals.items() if area in ("home", "codex")]
        spellings = [(re.escape(str(path)), path) for path in profiles]
        for spelling, base in [(_HOME_WORDS, self.home), (_CODEX_HOME_WORDS, self.codex_home), *spellings]:
            for tail in sorted(set(re.findall(f"(?:{spelling}){_TAIL}", text))):
                paths = [Path(os.path.normpath(base / reading)) for reading in readings(tail)]
                # A hook may expect the folder in which it is about to write.
                if found := next(filter(os.path.exists, [*paths, paths[-1].parent]), None):
                    self._consider(found, programs_only)

    def _consider(self, path: Path, programs_only: bool) -> None:
        base = next((folder for folder in (path, *path.parents) if folder in self.originals), None)
        if (
            base is None
            or is_secret_file(path.name)
            or any(map(path.is_relative_to, credential_stores(base)))
        ):
            return
        if self.originals[base] in ("project", "plugin"):
            # It is copied already, but `~/...` must find it too.
            if self.home in base.parents:
                self._add(self._key(base, self.home), Entry("area", self.originals[base]))
        elif path != base and not self._is_covered(self._key(path, base)):
            self._bring(path, base, programs_only)

    def _bring(self, path: Path, base: Path, programs_only: bool) -> None:
        folders = [folder for folder in path.parents if base in folder.parents]
        if venv := next((folder for folder in folders if is_venv(str(folder))), None):
            self._add(self._key(venv, base), Entry("toolchain", str(venv)))
        elif is_program(path) and folders:
            # A script needs its neighbours, and a package's script needs the package.
            unit = next(filter(_is_unit, folders), folders[0])
            self.plan.add_tree(self._key(unit, base), unit)
        elif _is_unit(path) and not programs_only:
            self.plan.add_tree(self._key(path, base), path)
        elif path.is_file() and (is_program(path) or not programs_only):
            self._add(self._key(path, base), Entry("file", str(path)))
        elif folder := (path if path.is_dir() else next(iter(folders), None)):
            self._add(self._key(folder, base), Entry("folder"))

    def _key(self, path: Path, base: Path) -> str:
        return f"{self.originals[base]}/{path.relative_to(base).as_posix()}"

    def _is_covered(self, key: str) -> bool:
        """Whether the file, or a link that leads to it, is in the plan."""
        entries = (self.plan.entries.get(above.as_posix()) for above in (Path(key), *Path(key).parents))
        return any(entry and entry.kind != "folder" for entry in entries)

    def _add(self, key: str, entry: Entry) -> None:
        if key not in self.plan.entries and not self._is_covered(key):
            self.plan.add(key, entry)
