"""Replace files in a Codex home: under a lock, with a backup, and all of them or none."""

import difflib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from .codex_config import CodexHome
from .errors import Refusal

LOCK_SECONDS = 30


@dataclass(frozen=True)
class FileChange:
    """None stands for a file that does not exist."""

    path: Path
    before: str | None
    after: str | None

    def diff(self) -> str:
        before, after = ((text or "").splitlines() for text in (self.before, self.after))
        # The lines next to ours in config.toml often hold another server's API key.
        context, name = 0 if self.path.suffix == ".toml" else 3, str(self.path)
        return "\n".join(difflib.unified_diff(before, after, name, name, n=context, lineterm=""))


def read_text(path: Path) -> str | None:
    """The file's text with its line ends and any BOM, or None when there is no such file."""
    try:
        return path.read_bytes().decode("utf-8")
    except FileNotFoundError:
        return None


@contextmanager
def locked(home: CodexHome) -> Iterator[None]:
    _make_folder(home.path)
    _make_folder(home.our_folder)
    lock = home.our_folder / "install.lock"
    try:
        with filelock.FileLock(lock, timeout=LOCK_SECONDS):
            _copy_owner(home.our_folder, lock)
            yield
    except filelock.Timeout:
        raise Refusal(f"Another hookrig is changing {home.path}. Try again when it has finished.") from None


def check_writable(changes: Sequence[FileChange]) -> None:
    for change in changes:
        folder = change.path.resolve().parent
        if change.path.is_symlink() and not folder.is_dir():
            raise Refusal(f"{change.path} links into {folder}, which does not exist. Correct the link.")
        # Renaming over a read-only file would succeed, against its owner's wishes.
        for path in (change.path, folder):
            if path.exists() and not os.access(path, os.W_OK):
                raise Refusal(f"{path} is read-only. Make it writable, or edit {change.path.name} by hand.")


def back_up(home: CodexHome, changes: Sequence[FileChange]) -> Path | None:
    """A new private folder with the present text of the changing files, if any of them exists."""
    existing = {change.path.name: change.before for change in changes if change.before is not None}
    if not existing:
        return None
    backups = home.our_folder / "backups"
    _make_folder(backups)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()), dir=backups))
    _copy_owner(backups, folder)
    for name, text in existing.items():
        _write(folder / name, text)
    return folder


def write_all(changes: Sequence[FileChange]) -> None:
    done: list[FileChange] = []
    try:
        for change in changes:
            # Codex and editors do not take our lock.
            if read_text(change.path) != change.before:
                raise Refusal(f"{change.path} changed while it was being edited. Run the command again.")
            _write(change.path, change.after)
            done.append(change)
    except BaseException:
        for change in reversed(done):
            _write(change.path, change.before)
        raise


def _write(path: Path, text: str | None) -> None:
    # Writing to the target keeps a symbolic link, such as one into a dotfiles repository.
    target = path.resolve()
    if text is None:
        target.unlink()
    elif target.exists() and target.stat().st_nlink > 1:
        # A rename would part the file from its hard links.
        target.write_bytes(text.encode())
    else:
        _replace(target, text.encode())


def _replace(target: Path, content: bytes) -> None:
    descriptor, temporary = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    try:
        with open(descriptor, "wb") as file:
            _copy_owner(target if target.exists() else target.parent, temporary)
            if target.exists():
                shutil.copystat(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


def _make_folder(path: Path) -> None:
    with suppress(FileExistsError):
        path.mkdir(mode=0o700, parents=True)
        _copy_owner(path.parent, path)


def _copy_owner(source: Path, destination: Path | str) -> None:
    """Root, as in a Dockerfile, must not leave private files that the home's owner cannot read."""
    if hasattr(os, "lchown"):
        status = source.stat()
        # Only root may give a file away, and some file systems have no owners.
        with suppress(OSError):
            os.lchown(destination, status.st_uid, status.st_gid)
