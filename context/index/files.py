"""Read a file as text, or say why it does not belong in an index."""

import os
import stat

from .credentials import holds_private_key
from .limits import MAX_FILE_BYTES
from .store import Document

CREDENTIALS = "credentials"
# Left to choose among all encodings, detection takes short Italian or Chinese texts for others.
# Offered both of these lists at once, it still takes some for UTF-16.
_LEGACY_ENCODINGS = ["cp1252", "gb18030"]
_WIDE_ENCODINGS = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]


class Skipped(Exception):
    """This file is left out. The message is the reason, in a word or two."""


def decode(data: bytes) -> str | None:
    """The text in these bytes, or None if they are binary."""
    if data.startswith(b"%PDF-"):
        return None
    is_wide = b"\0" in data[:8192] or data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not is_wide:
        text = data.decode("utf-8-sig", errors="replace")
        broken = "\ufffd" in text and text.count("\ufffd") - data.count("\ufffd".encode())
        # A few broken bytes, as in a log that was cut, do not make it another encoding.
        if broken * 20 <= len(data) - len(text):
            return text
    from charset_normalizer import from_bytes

    best = from_bytes(
        data, cp_isolation=_WIDE_ENCODINGS if is_wide else _LEGACY_ENCODINGS, threshold=0.6
    ).best()
    if best is None:
        return None
    text = str(best)
    # Any bytes at all can pass for UTF-16, but only text has spaces or a byte order mark.
    return None if is_wide and ("\0" in text or not (best.bom or " " in text or "\n" in text)) else text


def stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def stamp_at(path: str | os.PathLike[str]) -> str:
    """Empty where there is no file to look at."""
    try:
        return stamp(os.stat(path))
    except OSError:
        return ""


def read_file(path: str, label: str) -> Document:
    """The file at `path`, which has no links left in it. Raises Skipped, or OSError."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise Skipped("not a regular file")
    if status.st_size > MAX_FILE_BYTES:
        raise Skipped(f"over {MAX_FILE_BYTES >> 20} MiB")
    with open(path, "rb") as file:
        text = decode(file.read(MAX_FILE_BYTES))
    if text is None:
        raise Skipped("binary")
    if holds_private_key(text):
        raise Skipped(CREDENTIALS)
    return Document(label, text, "file", path, stamp(status))
