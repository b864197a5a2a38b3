"""Cut text to a number of UTF-8 bytes, and share bytes out."""

from collections.abc import Sequence


def first_bytes(text: str, limit: int) -> str:
    return text[: max(limit, 0)].encode(errors="replace")[:limit].decode(errors="ignore")


def last_bytes(text: str, limit: int) -> str:
    return text[-limit:].encode(errors="replace")[-limit:].decode(errors="ignore") if limit > 0 else ""


def shares(wishes: Sequence[int], total: int) -> list[int]:
    """Small wishes are met in full, and the others get equal parts of what is left."""
    granted = [0] * len(wishes)
    for served, index in enumerate(sorted(range(len(wishes)), key=wishes.__getitem__)):
        granted[index] = max(0, min(wishes[index], total // (len(wishes) - served)))
        total -= granted[index]
    return granted


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
