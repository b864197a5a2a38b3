"""A thread's journal: one JSON event a line, only ever appended to.

The journal is the truth. Its digest is kept beside it so that no hook has to read it all, and is
rebuilt whenever it is missing, damaged or behind.
"""

import json
import os
import time

from .data import private_opener, write_private
from .digest import Digest, Event

JOURNAL_FILE = "journal.jsonl"
DIGEST_FILE = "digest.json"
VERSION = 1


class Journal:
    """Reading needs no lock. Hold the folder's lock from creating this object until `save`."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, JOURNAL_FILE)
        self.digest_path = os.path.join(folder, DIGEST_FILE)
        self.digest = Digest()
        self.unsaved: list[Event] = []
        try:
            self._load()
        except FileNotFoundError:
            self.digest = Digest()

    def add(self, kind: str, **fields: object) -> None:
        """`at` is how far the rollout had got, which later tells what a fork or a revert keeps."""
        event = {"kind": kind, "time": round(time.time(), 3), "at": self.digest.rollout_offset, **fields}
        self.digest.fold(event)
        self.unsaved.append(event)

    def save(self) -> None:
        with open(self.path, "ab", opener=private_opener) as file:
            if not self.digest.size:
                self.digest.journal = os.urandom(8).hex()
                self.unsaved.insert(0, _header(self.digest.journal))
            # Whatever follows the last whole line was cut short by a kill or a full disk.
            if file.tell() > self.digest.size:
                file.truncate(self.digest.size)
            self.digest.size += file.write(b"".join(map(_encode, self.unsaved)))
        self.unsaved = []
        # Renaming over the old digest would make some file systems wait for the disk.
        self._drop_digest()
        with open(self.digest_path, "wb", opener=private_opener) as file:
            file.write(_encode({"version": Digest.VERSION, "digest": self.digest.stored()}))

    def replace(self, lines: bytes, digest: Digest | None = None) -> None:
        """Start again from the events in `lines`. Pass their digest if it is at hand."""
        identity = os.urandom(8).hex()
        content = _encode(_header(identity)) + lines
        write_private(self.path, content)
        self._drop_digest()
        if digest:
            self.digest, digest.journal, digest.size = digest, identity, len(content)
        else:
            self._load()

    def _load(self) -> None:
        with open(self.path, "rb") as file:
            first = file.readline()
            if not first.endswith(b"\n"):
                return
            header = parse_event(first) or {}
            if header.get("version", VERSION) != VERSION:
                raise ValueError(f"{self.path} was written by a later hookrig; upgrade this one")
            self.digest = digest = self._stored_digest()
            if digest.journal != header.get("journal") or digest.size > os.fstat(file.fileno()).st_size:
                self.digest = digest = Digest()
                digest.journal, digest.size = header.get("journal", ""), len(first)
            file.seek(digest.size or len(first))
            digest.size = file.tell()
            for line in file:
                if line.endswith(b"\n"):
                    digest.size += len(line)
                    digest.fold_stored(parse_event(line))

    def _stored_digest(self) -> Digest:
        digest = Digest()
        try:
            with open(self.digest_path, "rb") as file:
                stored = parse_event(file.read()) or {}
        except OSError:
            return digest
        if stored.get("version") == Digest.VERSION:
            vars(digest).update(stored["digest"])
        return digest

    def _drop_digest(self) -> None:
        if os.path.exists(self.digest_path):
            os.unlink(self.digest_path)


def parse_event(line: bytes) -> Event | None:
    """None for a damaged line."""
    try:
        event = json.loads(line)
    except ValueError:
        return None
    return event if isinstance(event, dict) else None


def _header(identity: str) -> Event:
    """The identity tells readers that a journal was purged or rewound since they last looked."""
    return {"version": VERSION, "journal": identity}


def _encode(event: Event) -> bytes:
    return json.dumps(event, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"
