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
    r"[^\x00-\u0e00\u0e4f-\u3004\u3006-\u3040\u30fb\u3100-\u33ff\ua000-\uabff\ud7a4-\U0001ffff"
    r"\U000323b0-\U0010ffff]"
)
UNSPACED_RUN = re.compile(f"({_UNSPACED}+)")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
# Text is wrapped in the middle of such words.
_WRAPPED = re.compile(r"\n(?<=[^\x00-\u0e00]\n)[ \t]*(?=[^\x00-\u0e00])")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# The same humps, in text reduced to `A`, `a` and space. A pattern with a literal start is ten times faster.
_SHAPE_HUMP = re.compile(rb"A(?:(?<=aA)|(?<=AA)(?=aa))[Aa]*")
_TO_SHAPE = bytes(
    ord(" " if not (byte := bytes([code])).isalnum() else "A" if byte.isupper() else "a")
    for code in range(256)
)
# Words of a title are indexed behind this mark, which `plain` never leaves in a text.
TITLE_MARK = "§"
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


def split_humps(name: str) -> str:
    """`parseHTTPHeader` becomes `parse HTTP Header`."""
    return _HUMP.sub(" ", name)


def humped_names(data: bytes) -> dict[bytes, None]:
    """The camelCase names in a text, in order."""
    shape = data.translate(_TO_SHAPE)
    spans = map(re.Match.span, _SHAPE_HUMP.finditer(shape))
    return {data[shape.rfind(b" ", 0, start) + 1 : end]: None for start, end in spans}


@lru_cache(4096)
def name_parts(name: bytes) -> bytes:
    return split_humps(name[:100].decode()).encode()


def indexable(text: str) -> bytes:
    """What to hand to SQLite: the text, followed by the parts of each camelCase name in it."""
    text = plain(text)
    data = (text if text.isascii() else UNSPACED_RUN.sub(_paired, text)).encode()
    return b" ".join([data, *map(name_parts, humped_names(data))])


@lru_cache(256)
def indexable_title(title: str) -> bytes:
    mark = f" {TITLE_MARK}".encode()
    return mark.join([b"", *indexable(title).translate(_TO_WORDS).split()])


def encoded_words(text: str) -> list[bytes]:
    """Split a text as SQLite does, but keep each run of an unspaced script whole."""
    spaced = text if text.isascii() else " ".join(UNSPACED_RUN.split(plain(text)))
    return spaced.encode().translate(_TO_WORDS).split()


def words(text: str) -> list[str]:
    return [word.decode() for word in encoded_words(text)]
