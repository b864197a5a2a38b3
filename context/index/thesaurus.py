"""The words that a manual may use for a word of a question.

The tables in synonyms/ are model-written, in lower case and without accents. A line is `head: close | near
| loose`, with each group's likeliest words first, since only those are looked up in the index. In English
and Italian a head is a Snowball stem, or two in alphabetical order and joined by `+`, for what they mean
together: `id+uniqu: uuid guid`.
"""

from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .language import stems


class Entry(NamedTuple):
    # A manual may say one of these instead.
    close: list[str]
    # Not the same thing, but likely, or less likely, in a sentence about it.
    near: list[str]
    loose: list[str]


NO_ENTRY = Entry([], [], [])


@cache
def _lines(language: str) -> list[str]:
    """Sorted, so that an entry is found without parsing the others."""
    text = (Path(__file__).parent / "synonyms" / f"{language}.txt").read_text(encoding="utf-8")
    return text.splitlines()


def heads_starting(start: str, language: str) -> list[str]:
    lines = _lines(language)
    nearby = lines[bisect_left(lines, start) : bisect_left(lines, start + "\U0010ffff")]
    return [line.partition(":")[0] for line in nearby]


def exact_entry(head: str, language: str) -> Entry:
    lines = _lines(language)
    found, _, rest = lines[bisect_left(lines, f"{head}:") % len(lines)].partition(":")
    return Entry(*map(str.split, rest.split("|"))) if found == head else NO_ENTRY


def entry(word: str, language: str) -> Entry:
    """The entry for a word in any of its forms."""
    return exact_entry(stems([word], language)[0], language)


def pair_entry(first_stem: str, second_stem: str, language: str) -> Entry:
    return exact_entry("+".join(sorted((first_stem, second_stem))), language)


def merged(first: Entry, second: Entry) -> Entry:
    return Entry(first.close + second.close, first.near + second.near, first.loose + second.loose)
