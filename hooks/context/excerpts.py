"""Clean text, cut it to a size, and quote it as data."""

import re
from json.encoder import encode_basestring

CUT = "…"
_ESCAPE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[()][0-9A-Z]|[78=>DEMc])"


def byte_size(text: str) -> int:
    return len(text.encode(errors="replace"))


def clip(text: str, limit: int) -> str:
    """At most `limit` bytes from the start of `text`, ending at a word where that costs little."""
    if byte_size(text[: limit + 1]) <= limit:
        return text
    kept = text[:limit].encode(errors="replace")[: max(0, limit - byte_size(CUT))].decode(errors="ignore")
    words = kept.rpartition(" ")[0]
    return (words if words and len(kept) - len(words) < 16 else kept) + CUT


def clip_middle(text: str, limit: int) -> str:
    """The first and the last `limit` / 2 characters."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{CUT}\n{text[-(limit // 2) :]}"


def one_line(text: str) -> str:
    """`text` without line breaks, and without characters that hide or reorder others."""
    line = " ".join(text.split())
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


def without_escapes(text: str) -> str:
    """`text` without a terminal's colours and cursor movements."""
    return re.sub(_ESCAPE, "", text) if "\x1b" in text else text


def lower_in_place(text: str) -> str:
    """Lower case with every character where it was. Only the dotted capital I would become two."""
    return text.replace("İ", "i").lower()


def quote(text: str, limit: int) -> str:
    """A JSON string of at most `limit` bytes, so that recorded text cannot pass for the brief's own."""
    line, room = one_line(text), limit - 2
    while (size := byte_size(quoted := encode_basestring(clip(line, room)))) > limit and room:
        room = room * limit // size
    return quoted
