"""See which files of the copy hooks read and write, and put the copy back as it was."""

import os
import shutil
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

# A time that no change leaves behind (the year 2001), in nanoseconds. File systems note a read when the last
# one is old; on one that does not, no read is ever seen, and nothing is concluded from that.
LONG_AGO = 10**18

WATCHED_FOLDERS = 250

_State = tuple[int, int] | None


@dataclass(frozen=True)
class Activity:
    read: frozenset[str] = frozenset()
    written: frozenset[str] = frozenset()

    def __or__(self, other: "Activity") -> "Activity":
        return Activity(self.read | other.read, self.written | other.written)


class Watch:
    """Sees reads and edits of `files`, and new and removed entries beside them and near the top of `roots`.

    Leaving out the depths of a large project keeps one look to a few milliseconds.
    """

    def __init__(self, roots: Iterable[str], files: Iterable[str], restore: Callable[[str], None]) -> None:
        self._restore = restore
        self._folders: dict[str, set[str]] = {}
        self._files = {path: _state(path) for path in files}
        self._changes: dict[str, _State] = {}
        waiting = deque(roots)
        while waiting and len(self._folders) < WATCHED_FOLDERS:
            waiting += self._learn(waiting.popleft())
        for folder in {os.path.dirname(path) for path in self._files} - self._folders.keys():
            with suppress(FileNotFoundError):
                self._learn(folder)
        for path in self._files:
            _mark_unread(path)

    def look(self) -> Activity:
        """What happened since the last look."""
        changes, read = dict(self._changed_entries()), set()
        for path, original in self._files.items():
            with suppress(OSError):
                status = os.lstat(path)
                if (status.st_mtime_ns, status.st_size) != original:
                    changes[path] = (status.st_mtime_ns, status.st_size)
                if status.st_atime_ns != LONG_AGO:
                    read.add(path)
                    _mark_unread(path)
        written = {path for path, state in changes.items() if state and state != self._changes.get(path)}
        self._changes = changes
        return Activity(frozenset(read), frozenset(written))

    def undo(self) -> None:
        for folder, added, _ in self._changed_folders():
            for name in added:
                remove(os.path.join(folder, name))
        for folder in self._folders:
            if not os.path.isdir(folder):
                remove(folder)
                os.makedirs(folder)
        for folder, _, removed in self._changed_folders():
            for name in removed:
                self._restore(os.path.join(folder, name))
            os.utime(folder, ns=(LONG_AGO, LONG_AGO))
        for path, original in self._files.items():
            if _state(path) != original:
                remove(path)
                self._restore(path)
                self._files[path] = _state(path)
        self.look()

    def _learn(self, folder: str) -> list[str]:
        """Note what `folder` holds, and return its subfolders."""
        entries = list(os.scandir(folder))
        self._folders[folder] = {entry.name for entry in entries}
        os.utime(folder, ns=(LONG_AGO, LONG_AGO))
        return sorted(
            each.path for each in entries if each.is_dir(follow_symlinks=False) and not is_link(each)
        )

    def _changed_folders(self) -> Iterator[tuple[str, set[str], set[str]]]:
        for folder, names in self._folders.items():
            try:
                if os.stat(folder).st_mtime_ns == LONG_AGO:
                    continue
                present = set(os.listdir(folder))
            except OSError:
                continue
            yield folder, present - names, names - present

    def _changed_entries(self) -> Iterator[tuple[str, _State]]:
        for folder, added, _ in self._changed_folders():
            for path in (os.path.join(folder, name) for name in added):
                if os.path.islink(path) or not os.path.isdir(path):
                    yield path, _state(path)
                    continue
                for parent, _, names in os.walk(path):
                    yield from ((file, _state(file)) for file in (os.path.join(parent, n) for n in names))


def is_link(entry: os.DirEntry[str]) -> bool:
    """Whether this is a symbolic link or a Windows junction."""
    if os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == 0xA0000003:
        return True
    return entry.is_symlink()


def _state(path: str) -> _State:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _mark_unread(path: str) -> None:
    with suppress(OSError):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            os.utime(path, ns=(LONG_AGO, status.st_mtime_ns))


def remove(path: str | os.PathLike[str]) -> None:
    """Remove a file, link or folder, also where a hook took away the permission. Links are not followed."""
    with suppress(OSError):
        os.unlink(path)
    if not os.path.lexists(path) or os.path.islink(path):
        return
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        os.chmod(path, stat.S_IRWXU)
        if not os.path.isdir(path):
            os.unlink(path)
            return
        for entry in list(os.scandir(path)):
            if not is_link(entry):
                remove(entry.path)
        shutil.rmtree(path)
