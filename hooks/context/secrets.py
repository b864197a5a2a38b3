"""Mask recognisable secrets in text. This is best effort: a secret that looks like a word stays.

Compiling a pattern takes longer than most hooks spend on their work, so each one is compiled only
when its literal start occurs in the text. That start also lets `re` skip through megabytes.
"""

import re

from ..replies import TYPE_CHECKING
from .excerpts import lower_in_place
from .secret_forms import (
    ISSUED_TOKENS,
    KEY_WORDS,
    PASSWORD_WORDS,
    PRIVATE_KEY,
    SECRET_OPTIONS,
    SECRET_PLACES,
    SECRETS_BEFORE,
)

if TYPE_CHECKING:
    from collections.abc import Iterable

MASK = "[masked]"
LONG_TEXT = 8192
HEX_DIGITS = b"0123456789abcdef"

Span = tuple[int, int]


def mask_secrets(text: str) -> str:
    """`text` with each secret replaced by MASK. Every line keeps its number."""
    lowered = lower_in_place(text)
    exact, folded = _skeleton(text), _skeleton(lowered)
    spans = _issued_tokens(text, _present(ISSUED_TOKENS, text, exact))
    spans += _private_keys(text) if _present(["PRIVATE KEY"], text, exact) else []
    spans += _secret_places(SECRET_OPTIONS, text, _present(SECRET_OPTIONS, text, exact))
    spans += _secret_places(SECRET_PLACES, lowered, _present(SECRET_PLACES, lowered, folded))
    for marker in _present(SECRETS_BEFORE, text, exact):
        spans += _captured(SECRETS_BEFORE[marker], text)
    if words := _present((*PASSWORD_WORDS, *KEY_WORDS), lowered, folded):
        from .named_secrets import named_secrets

        for word in words:
            spans += named_secrets(text, lowered, word, is_password=word in PASSWORD_WORDS)
    return _masked(text, spans)


def _masked(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += text[done:start], MASK
        pieces.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _skeleton(text: str) -> bytes | None:
    """The distinct lines of a long text without numbers and ids, which for a log is very little."""
    if len(text) < LONG_TEXT:
        return None
    return b"\n".join(set(text.encode(errors="replace").translate(None, HEX_DIGITS).split(b"\n")))


def _present(starts: "Iterable[str]", text: str, skeleton: bytes | None) -> list[str]:
    if skeleton is not None:
        starts = [start for start in starts if start.encode().translate(None, HEX_DIGITS) in skeleton]
    return [start for start in starts if start in text]


def _issued_tokens(text: str, starts: list[str]) -> list[Span]:
    spans = []
    for start in starts:
        literal = re.escape(start)
        # A token starts a word, or follows an escaped line break or a colour code.
        edge = rf"(?:(?<![\w-]{literal})|(?<=\\n{literal})|(?<=[\[;]\d\dm{literal})|(?<=\[\dm{literal}))"
        spans += [
            found.span() for found in re.finditer(literal + edge + ISSUED_TOKENS[start], text, re.ASCII)
        ]
    return spans


def _private_keys(text: str) -> list[Span]:
    # The end marker is optional, because output is often cut short.
    gap = r"""(?:[\s"'+,>]|\\[rn]){0,80}+"""
    line = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*|[A-Za-z0-9+/=]{16,}+"
    end = rf"(?:(?:{gap}[A-Za-z0-9+/=]{{1,15}}){{0,2}}{gap}-----END [A-Z ]{{0,60}}-----)?"
    return [found.span() for found in re.finditer(rf"{PRIVATE_KEY}(?:{gap}(?:{line}))++{end}", text)]


def _secret_places(places: dict[str, str], text: str, starts: list[str]) -> list[Span]:
    return [
        span
        for start in starts
        if not start.endswith("//") or "@" in text
        for span in _captured(re.escape(start) + places[start], text)
    ]


def _captured(pattern: str, text: str) -> list[Span]:
    return [
        found.span(1)
        for found in re.finditer(pattern, text, re.ASCII)
        if not found[1].lstrip("\"'").startswith(("$", "{", "<", MASK))
    ]
