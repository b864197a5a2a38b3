"""Turn text into the words that the index holds.

FTS5's `ascii` tokenizer only lowers case and splits at ASCII punctuation. Everything else happens here, so
that ranking, which runs in Python, sees the very words that SQLite does. A stored passage is removed by
presenting its words again: what `indexable` returns is part of the stored format.
"""

import re
import unicodedata
from functools import lru_cache
from operator import add

# Scripts that put no spaces between words (Thai, kana, Han), and Hangul, whose words carry particles. The
# class is written as what it leaves out, which compiles in a tenth of the time.
_UNSPACED = (
    r"(?:[^\x00-\u0e00\u0e4f-\u3004\u3006-\u3040\u30fb\u3100-\u33ff\ua000-\uabff\ud7a4-\U0001ffff"
    r"\U000323b0-\U0010ffff])"
)
UNSPACED_RUN = re.compile(f"({_UNSPACED}+)")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
# Text is wrapped in the middle of such words.
_WRAPPED = re.compile(r"\n(?<=[^\x00-\u0e00]\n)[ \t]*(?=[^\x00-\u0e00])")
# These start with the capital, not with a look-behind, because `re` then skips ahead at C speed.
_HUMP = re.compile(r"([A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2})))")
_TO_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()


class _PlainLetters(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        letters = unicodedata.normalize("NFKD", chr(code)).casefold()
        kept = (each for each in letters if not "\u0300" <= each <= "\u036f" and each != "\xad")
        spaced = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in kept)
        self[code] = unicodedata.normalize("NFC", spaced)
        return self[code]


_PLAIN_LETTERS = _PlainLetters()


def _plain_run(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[0].translate(_PLAIN_LETTERS))


def plain(text: str) -> str:
    """The text with what lies outside ASCII stripped of accents, case, width and punctuation."""
    return text if text.isascii() else _NON_ASCII.sub(_plain_run, _WRAPPED.sub("", text))


def pairs(run: str) -> list[str]:
    """Every two neighbouring characters."""
    return list(map(add, run, run[1:]))


def _paired(match: re.Match[str]) -> str:
    # With the last character on its own, every character starts a word and a prefix query finds it.
    return f" {' '.join(pairs(match[0]))} {match[0][-1]} "


def split_humps(text: str) -> str:
    """`parseHTTPHeader` becomes `parse HTTP Header`."""
    return " ".join(map(add, ["", *(parts := _HUMP.split(text))[1::2]], parts[::2]))


_cached_split = lru_cache(4096)(split_humps)
_TO_NAMES = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))


def _humped_parts(text: str) -> str:
    """The parts of each camelCase name in the text. They are indexed beside the whole name."""
    hump = _HUMP.search(text)
    if hump is None:
        return ""
    spaced = text.encode("ascii", "replace").translate(_TO_NAMES).decode() + " "
    names: dict[str, None] = {}
    while hump:
        end = spaced.find(" ", hump.start())
        names[spaced[spaced.rfind(" ", 0, end) + 1 : end][:100]] = None
        hump = _HUMP.search(text, end)
    return " ".join(map(_cached_split, names))


def indexable(text: str) -> str:
    """What to hand to SQLite for this text."""
    text = plain(text)
    return f"{text if text.isascii() else UNSPACED_RUN.sub(_paired, text)} {_humped_parts(text)}"


def words(text: str) -> list[str]:
    """Split plain text as SQLite does, but keep each run of an unspaced script whole."""
    spaced = text if text.isascii() else " ".join(UNSPACED_RUN.split(text))
    return spaced.encode().translate(_TO_WORDS).decode().split()


def findable(text: str) -> list[str]:
    """The words by which the index finds this text, with unspaced runs kept whole."""
    text = plain(text)
    return words(f"{text} {_humped_parts(text)}")
