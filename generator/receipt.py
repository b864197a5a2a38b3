"""What install remembers, in CODEX_HOME/hookrig/install.json, so that uninstall can undo it exactly."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import msgspec

from .codex_config import CodexHome
from .errors import Refusal


class Displaced(msgspec.Struct):
    """A handler of a pack's Node version that install replaced."""

    event: str
    group: dict[str, Any]
    # Its trust record under each spelling of the file's path.
    records: dict[str, dict[str, Any]]


class Receipt(msgspec.Struct):
    version: Literal[1] = 1
    displaced: dict[str, list[Displaced]] = {}
    displaced_server: dict[str, Any] = {}
    # Taking our entries out cannot tell `[ ]` from `[]`, or an empty file from none. So install notes
    # what that removal will give, and what was really there (None: no file). Any later edit by the user
    # changes the fingerprint, so nothing of theirs is ever rolled back.
    originals: dict[str, str | None] = {}

    def original(self, file: Path, staying: set[str], remainder: str | None) -> str | None:
        return self.originals.get(fingerprint(file, staying, remainder), remainder)

    def as_text(self) -> str | None:
        """None when there is nothing to remember."""
        return None if self == Receipt() else msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"


def fingerprint(file: Path, staying: set[str], remainder: str | None) -> str:
    """`staying` holds the packs that remain installed after the removal."""
    digest = "none" if remainder is None else hashlib.sha256(remainder.encode()).hexdigest()
    return f"{file.name}:{','.join(sorted(staying))}:{digest}"


def receipt_path(home: CodexHome) -> Path:
    return home.our_folder / "install.json"


def read_receipt(home: CodexHome) -> Receipt:
    path = receipt_path(home)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Receipt)
    except FileNotFoundError:
        return Receipt()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(
            f"{path} is damaged, or is from a later hookrig ({error}). Upgrade hookrig, or delete the file: "
            "uninstall works without it, but then cannot put back entries that install replaced."
        ) from None
