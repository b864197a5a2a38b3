"""Cut text to a size, and quote it as data."""

from json.encoder import encode_basestring

CUT = "…"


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


def quote(text: str, limit: int) -> str:
    """A JSON string of at most `limit` bytes, so that recorded text cannot pass for the brief's own."""
    line, room = one_line(text), limit - 2
    while (size := byte_size(quoted := encode_basestring(clip(line, room)))) > limit and room:
        room = room * limit // size
    return quoted
