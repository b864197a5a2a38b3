"""Turn text into the words that the index holds.

FTS5's `ascii` tokenizer only lowers case and splits at ASCII punctuation. Everything else happens here, so
that ranking, which runs in Python, sees the very words that SQLite does. A stored passage is removed by
presenting its words again: what `indexable` returns is part of the stored format.
"""

import re
import unicodedata
from functools import cache
from operator import add

# Scripts that put no spaces between words (Thai, kana, Han), and Hangul, whose words carry particles.
UNSPACED = "\u0e01-\u0e4e\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
# Text is wrapped in the middle of such words.
_WRAPPED = re.compile(f"\n(?<=[{UNSPACED}]\n)[ \t]*(?=[{UNSPACED}])")
# These start with the capital, not with a look-behind, because `re` then skips ahead at C speed.
_HUMP = re.compile(r"([A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2})))")
_TO_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()


@cache
def _plain_character(character: str) -> str:
    letters = unicodedata.normalize("NFKD", character).casefold()
    kept = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f" and letter != "\xad")
    return "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in kept)


def _plain_run(match: re.Match[str]) -> str:
    run = match[0]
    if _UNSPACED_RUN.fullmatch(run):
        return run
    return unicodedata.normalize("NFC", "".join(map(_plain_character, run)))


def plain(text: str) -> str:
    """The text with what lies outside ASCII stripped of accents, case, width and punctuation."""
    return text if text.isascii() else _NON_ASCII.sub(_plain_run, _WRAPPED.sub("", text))


def pairs(run: str) -> list[str]:
    """Every two neighbouring characters."""
    return list(map(add, run, run[1:]))


def _spaced(match: re.Match[str]) -> str:
    # With the last character on its own, every character starts a word and a prefix query finds it.
    return f" {' '.join(pairs(match[0]))} {match[0][-1]} "


def split_humps(text: str) -> str:
    """`parseHTTPHeader` becomes `parse HTTP Header`."""
    return _HUMP.sub(r" \1", text)


def _humped_parts(text: str) -> str:
    """The parts of each camelCase name in the text. They are indexed beside the whole name."""
    names: dict[str, None] = {}
    end = 0
    for hump in _HUMP.finditer(text):
        if hump.start() >= end:
            start = end = hump.start()
            while start and text[start - 1].isalnum() and end - start < 60:
                start -= 1
            end = _NAME.match(text, end).end()  # type: ignore[union-attr]
            names[text[start:end]] = None
    return split_humps(" ".join(names))


_NAME = re.compile(r"[A-Za-z0-9]*")


def indexable(text: str) -> str:
    """What to hand to SQLite for this text."""
    if not text.isascii():
        text = _UNSPACED_RUN.sub(_spaced, plain(text))
    return f"{text} {_humped_parts(text)}"


def words(text: str) -> list[str]:
    """Split as SQLite does. The text has been through `plain` or `indexable`."""
    return text.encode().translate(_TO_WORDS).decode().split()
