"""List what belongs in the copy of a folder, and make the copy."""

import os
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import HarnessError
from ..sandbox import link_folder
from .repositories import Listing, list_repository, repository_parts
from .secrets import is_secret_file
from .watch import is_link

MAX_ENTRIES = 300_000
# Above these sizes a file, or a folder that git ignores, is shared instead of copied.
LARGE_FILE_BYTES = 4 * 1024 * 1024
LARGE_FOLDER_ENTRIES = 500

_BINARY = getattr(os, "O_BINARY", 0)
_CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".git")
_NODE_TOOLS = re.compile(r"\b(node|npx|npm|pnpm|yarn|bunx?|deno|tsx)\b")
_PYTHON_TOOLS = re.compile(r"\b(uv|poetry|pdm|pipenv|hatch|make|just)\b")


class Entry(NamedTuple):
    """One thing in a copy.

    `needed` and `spare` become links where the original is read-only; elsewhere `needed` is copied and
    `spare` left out. A `toolchain` is always a link, and an `area` is a link to another part of the copy.
    """

    kind: Literal["folder", "file", "content", "link", "needed", "spare", "toolchain", "area"]
    source: str = ""
    content: bytes = b""


@dataclass
class Plan:
    """A copy that is yet to be made. Keys are relative paths with forward slashes, parents first."""

    entries: dict[str, Entry] = field(default_factory=dict)
    # Originals that hold secrets, and were left out for that.
    withheld: list[Path] = field(default_factory=list)
    # Roughly the room that the copy takes.
    size: int = 0

    def add(self, key: str, entry: Entry) -> None:
        parent = key.rpartition("/")[0]
        if parent and parent not in self.entries:
            self.add(parent, Entry("folder"))
        self.entries[key] = entry

    def add_tree(self, key: str, root: Path, skip: Collection[str] = ()) -> None:
        """Plan a copy of `root` at `key`, without the top-level entries named in `skip`."""
        self.add(key, Entry("folder"))
        _Walk(self, str(root), key, list_repository(root), skip).folder("")
        for name, part in repository_parts(root).items():
            entry = Entry("content", content=part) if isinstance(part, bytes) else Entry("file", str(part))
            self.add(f"{key}/.git/{name}", entry)
        if f"{key}/.git" in self.entries:
            self.add(f"{key}/.git/refs/heads", Entry("folder"))
            self.withheld.append(root / ".git" / "config")

    def mark_needed(self, hook_text: str) -> None:
        """Promote the shared folders that the hooks seem to use."""
        words = set(re.findall(r"[\w.-]+", hook_text))
        if _NODE_TOOLS.search(hook_text):
            words.add("node_modules")
        if _PYTHON_TOOLS.search(hook_text):
            words.update((".venv", "venv"))
        for key, entry in self.entries.items():
            if entry.kind == "spare" and words.intersection(key.split("/")[-2:]):
                self.entries[key] = entry._replace(kind="needed")


@dataclass
class _Walk:
    plan: Plan
    root: str
    key: str
    listing: Listing
    skip: Collection[str]

    def folder(self, prefix: str, shared: bool = False) -> None:
        if len(self.plan.entries) > MAX_ENTRIES:
            raise HarnessError(
                f"{self.root} holds more than {MAX_ENTRIES:,} files, too many to copy; "
                "have git ignore what the hooks do not need"
            )
        try:
            children = list(os.scandir(os.path.join(self.root, prefix)))
        except OSError:
            return
        for child in children:
            path = prefix + child.name
            if path in self.skip or (child.name in _CACHES and path not in self.listing.tracked):
                continue
            if self._is_secret(child, path):
                self.plan.withheld.append(Path(child.path))
            elif shared and not child.is_file():
                self.plan.entries[f"{self.key}/{path}"] = Entry("spare", child.path)
            else:
                self._entry(child, path)

    def _is_secret(self, child: os.DirEntry[str], path: str) -> bool:
        return is_secret_file(child.name) and path not in self.listing.tracked and not is_venv(child.path)

    def _entry(self, child: os.DirEntry[str], path: str) -> None:
        key = f"{self.key}/{path}"
        if is_link(child):
            self.plan.entries[key] = self._link(child.path)
        elif child.is_dir():
            # The folder itself is real even when shared, so that git ignores it and tools can add caches.
            self.plan.entries[key] = Entry("folder")
            self.folder(path + "/", shared=self._is_shared(child, path))
        elif child.is_file():
            size = child.stat().st_size
            large = size > LARGE_FILE_BYTES
            self.plan.size += 4096 + (0 if large else size)
            self.plan.entries[key] = Entry("spare" if large else "file", child.path)

    def _is_shared(self, child: os.DirEntry[str], path: str) -> bool:
        if child.name == "node_modules" or is_venv(child.path):
            return True
        return child.name != ".codex" and path + "/" in self.listing.ignored and _is_large(child.path)

    def _link(self, path: str) -> Entry:
        target = Path(os.path.realpath(path))
        if target.is_relative_to(os.path.realpath(self.root)) and os.name != "nt":
            return Entry("link", os.path.relpath(target, os.path.realpath(os.path.dirname(path))))
        return Entry("spare" if is_secret_file(target.name) else "needed", str(target))


def is_venv(path: str) -> bool:
    return any(os.path.exists(os.path.join(path, name)) for name in ("pyvenv.cfg", "conda-meta"))


def _is_large(folder: str) -> bool:
    count = 0
    for _, folders, files in os.walk(folder):
        count += len(folders) + len(files)
        if count > LARGE_FOLDER_ENTRIES:
            return True
    return False


def create(entry: Entry, path: str, share: bool) -> None:
    """Put `entry` at `path`. With `share`, links may lead to the originals."""
    if entry.kind == "folder":
        os.makedirs(path, exist_ok=True)
    elif entry.kind == "content":
        Path(path).write_bytes(entry.content)
        if entry.source:
            shutil.copymode(entry.source, path)
    elif entry.kind in ("link", "toolchain"):
        link(path, entry.source)
    elif entry.kind == "file":
        _copy_file(entry.source, path)
    elif share:
        link(path, entry.source)
    elif entry.kind == "needed" and os.path.isdir(entry.source):
        shutil.copytree(entry.source, path, symlinks=os.name != "nt", ignore=_secrets_among)
    elif entry.kind == "needed":
        _copy_file(entry.source, path)


def _secrets_among(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name.startswith(".") and is_secret_file(name)]


def link(path: str, target: str) -> None:
    if os.name != "nt":
        os.symlink(target, path)
    elif os.path.isdir(target):
        link_folder(Path(path), Path(target))
    else:
        _copy_file(target, path)


def _copy_file(source: str, path: str) -> None:
    # Far fewer system calls than shutil.copy2. Keeping the times spares git from hashing them again.
    try:
        reader = os.open(source, os.O_RDONLY | _BINARY)
    except (FileNotFoundError, PermissionError):
        # A hook could not read it either.
        return
    try:
        status = os.fstat(reader)
        writer = os.open(
            path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | _BINARY, status.st_mode & 0o777 | 0o200
        )
        try:
            while chunk := os.read(reader, 65536):
                while chunk:
                    chunk = chunk[os.write(writer, chunk) :]
        finally:
            os.close(writer)
    finally:
        os.close(reader)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
