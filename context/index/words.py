"""Turn text into the words that the index holds.

FTS5's `ascii` tokenizer only lowers case and splits at ASCII punctuation. Everything else happens here, so
that ranking, which runs in Python, sees the very words that SQLite does. A stored passage is removed by
presenting its words again: what `indexable` returns is part of the stored format.
"""

import re
import unicodedata
from collections.abc import Iterable
from operator import add

from ..patterns import lazy

# Scripts that put no spaces between words (Thai, kana, Han), and Hangul, whose words carry particles. The
# class is written as what it leaves out, which compiles in a tenth of the time.
_UNSPACED = (
    r"[^\x00-\u0e00\u0e4f-\u3004\u3006-\u3040\u30fb\u3100-\u33ff\ua000-\uabff\ud7a4-\U0001ffff"
    r"\U000323b0-\U0010ffff]"
)
UNSPACED_RUN = lazy(f"({_UNSPACED}+)")
_BEYOND_ALPHABETS = lazy(r"[^\x00-\u0e00]")
_NON_ASCII = lazy(r"[^\x00-\x7f]+")
# Text is wrapped in the middle of such words.
_WRAPPED = lazy(r"\n(?<=[^\x00-\u0e00]\n)[ \t]*(?=[^\x00-\u0e00])")
# A man page breaks words at the end of a line, with a hyphen that no keyboard has.
_HYPHENATED = lazy(r"\u2010\n *")
_NAME_PART = lazy(rb"[A-Z]+(?=[A-Z][a-z]{2})|[A-Z]*[^A-Z]+|[A-Z]+")
# A name's second part, in text reduced to `A`, `a` and space. A literal start makes this ten times faster.
_SHAPE_HUMP = lazy(rb"A(?<=[Aa]A)(?:(?<=aA)|aa)[^ ]*+")
# No text holds these bytes. They pass for a name with a hump, so that they also divide the names of texts.
_DIVIDER = b"\xfe\xff"
_TO_SHAPE = (
    bytes(
        ord(" " if not (byte := bytes([code])).isalnum() else "A" if byte.isupper() else "a")
        for code in range(254)
    )
    + b"aA"
)
# Words of a title are indexed behind this mark, which `plain` never leaves in a text.
TITLE_MARK = "§"
_SPACED_MARK = f" {TITLE_MARK}".encode()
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
    if text.isascii():
        return text
    return _NON_ASCII.sub(_plain_run, _WRAPPED.sub("", _HYPHENATED.sub("", text)))


def pairs(run: str) -> list[str]:
    """Every two neighbouring characters."""
    return list(map(add, run, run[1:]))


def _paired(match: re.Match[str]) -> str:
    # With the last character on its own, every character starts a word and a prefix query finds it.
    return f" {' '.join(pairs(match[0]))} {match[0][-1]} "


def _with_pairs(text: str) -> str:
    return UNSPACED_RUN.sub(_paired, text) if _BEYOND_ALPHABETS.search(text) else text


def humped_names(data: bytes) -> list[bytes]:
    shape = data.translate(_TO_SHAPE)
    ends = map(re.Match.end, _SHAPE_HUMP.finditer(shape))
    space = ord(" ")
    return [data[shape.rfind(space, 0, end) + 1 : end] for end in ends]


def name_parts(name: bytes) -> bytes:
    """`parseHTTPHeader` becomes `parse HTTP Header`."""
    return b" ".join(_NAME_PART.findall(name))


def indexable(texts: Iterable[str]) -> list[bytes]:
    """What to hand to SQLite for each text: itself, followed by the parts of each camelCase name in it."""
    encoded = [(text if text.isascii() else _with_pairs(plain(text))).encode() for text in texts]
    # One pass over all the texts takes half as long as one over each.
    names = humped_names((b" %b " % _DIVIDER).join(encoded))
    distinct = set(names)
    parts = dict(zip(distinct, name_parts(b"\n".join(distinct)).split(b"\n"), strict=False))
    added = b" ".join(map(parts.__getitem__, names)).split(_DIVIDER)
    return list(map(b" ".join, zip(encoded, added, strict=False)))


def marked(titles: Iterable[str]) -> list[bytes]:
    """What `indexable` gives, with the mark before each word."""
    joined = (b" %b " % _DIVIDER).join(indexable(titles))
    return _SPACED_MARK.join([b"", *joined.translate(_TO_WORDS).split()]).split(_SPACED_MARK + _DIVIDER)


def encoded_words(text: str) -> list[bytes]:
    """Split a text as SQLite does, but keep each run of an unspaced script whole."""
    spaced = text if text.isascii() else " ".join(UNSPACED_RUN.split(plain(text)))
    return spaced.encode().translate(_TO_WORDS).split()


def words(text: str) -> list[str]:
    return [word.decode() for word in encoded_words(text)]
