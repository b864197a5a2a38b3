"""Choose the files of a folder to index."""

import os
from collections import Counter
from pathlib import Path
from typing import Protocol

from pathspec import GitIgnoreSpec

from ...hooks.projects import folders_from_root
from ..tool import Call, ToolError
from .credentials import has_credential_name, in_credential_folder
from .files import CREDENTIALS, decode

# Other people's code, and what tools generate. Naming such a folder as `path` indexes it.
_NEVER_ENTERED = frozenset(
    {".git", ".hg", ".svn", "node_modules", "bower_components", "site-packages", "__pycache__"}
    | {".venv", ".tox", ".nox", ".next", ".mypy_cache", ".ruff_cache", ".pytest_cache"}
)

# Ignore rules, each with the folder (ending in a separator) that its patterns are relative to.
Rules = list[tuple[str, GitIgnoreSpec]]


class Filters(Protocol):
    """Both the tool's arguments and the command's options have these."""

    include: list[str]
    exclude: list[str]
    extensions: list[str]
    max_depth: int | None
    max_files: int | None
    respect_gitignore: bool
    follow_symlinks: bool


def _rules_in(folder: str, name: str = ".gitignore") -> Rules:
    path = Path(folder, name)
    if not path.is_file():
        return []
    lines = (decode(path.read_bytes()) or "").splitlines()
    return [(os.path.join(folder, ""), GitIgnoreSpec.from_lines(filter(_is_pattern, lines)))]


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line, where pathspec would reject the whole file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _inherited_rules(folder: Path) -> Rules:
    """The rules that reach `folder` from the repository around it, unless they ignore the folder itself."""
    folders = folders_from_root(str(folder))
    rules = _rules_in(folders[0], ".git/info/exclude")
    for above in folders[:-1]:
        rules += _rules_in(above)
    return [] if _is_ignored(rules, f"{folder}/") else rules


def _is_ignored(rules: Rules, path: str) -> bool:
    for base, spec in reversed(rules):
        if (verdict := spec.check_file(path[len(base) :]).include) is not None:
            return verdict
    return False


def _patterns(name: str, patterns: list[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise ToolError(f"`{name}` takes patterns as in .gitignore: {error}") from None


class Selection:
    """The files to index below one folder, which has no links left in its path."""

    def __init__(self, folder: Path, filters: Filters, call: Call) -> None:
        # Each file's real path, and its name relative to the folder.
        self.files: dict[str, str] = {}
        self.skipped: Counter[str] = Counter()
        # Files and folders (ending in a separator) that .gitignore rules out.
        self.ignored: list[str] = []
        self._filters = filters
        self._call = call
        self._include = _patterns("include", filters.include)
        self._exclude = _patterns("exclude", filters.exclude)
        self._extensions = tuple(f".{extension.lstrip('*.').lower()}" for extension in filters.extensions)
        self._entered: set[str] = set()
        rules = _inherited_rules(folder) if filters.respect_gitignore else []
        waiting = [(str(folder), "", rules)]
        while waiting:
            waiting += reversed(self._enter(*waiting.pop()))

    def _enter(self, folder: str, prefix: str, rules: Rules) -> list[tuple[str, str, Rules]]:
        """Take this folder's files, and return the folders to enter next."""
        self._call.check_cancelled()
        real = os.path.realpath(folder)
        if real in self._entered:
            return []
        self._entered.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            rules = rules + _rules_in(folder) if self._filters.respect_gitignore else rules
        except OSError:
            self.skipped["unreadable"] += 1
            return []
        below = []
        for entry in entries:
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            name = prefix + entry.name + "/" * is_folder
            if self._exclude.match_file(name) or entry.name in _NEVER_ENTERED:
                continue
            if _is_ignored(rules, entry.path + "/" * is_folder):
                self.ignored.append(entry.path + os.sep * is_folder)
            elif entry.is_symlink() and not self._filters.follow_symlinks:
                self.skipped["links"] += 1
            elif not is_folder:
                self._take(
                    os.path.realpath(entry) if entry.is_symlink() else os.path.join(real, entry.name), name
                )
            elif self._may_enter(entry.path, name):
                below.append((entry.path, name, rules))
        return below

    def _may_enter(self, path: str, name: str) -> bool:
        deepest = self._filters.max_depth
        if deepest is not None and name.count("/") > deepest:
            self.skipped["folders below maxDepth"] += 1
            return False
        return not os.path.exists(os.path.join(path, "pyvenv.cfg"))

    def _take(self, path: str, name: str) -> None:
        if self._filters.include and not self._include.match_file(name):
            return
        if self._extensions and not name.lower().endswith(self._extensions):
            return
        if in_credential_folder(path) or has_credential_name(name) or has_credential_name(path):
            self.skipped[CREDENTIALS] += 1
        elif len(self.files) == self._filters.max_files:
            self.skipped["past maxFiles"] += 1
        else:
            self.files.setdefault(path, name)
