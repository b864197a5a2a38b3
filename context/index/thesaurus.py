"""The words that a manual may use for a word of a question.

The tables in synonyms/ are model-written, in lower case and without accents. A line is
`head: synonyms | related`.
"""

from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .language import stems


class Entry(NamedTuple):
    # Best first.
    synonyms: list[str]
    # Not the same thing, but likely in a sentence about it.
    related: list[str]


NO_ENTRY = Entry([], [])


@cache
def _lines(language: str) -> list[str]:
    """Sorted, so that an entry is found without parsing the others."""
    text = (Path(__file__).parent / "synonyms" / f"{language}.txt").read_text(encoding="utf-8")
    return text.splitlines()


def heads_starting(start: str, language: str) -> dict[str, str]:
    """Each head with this start, and the rest of its line."""
    lines = _lines(language)
    nearby = lines[bisect_left(lines, start) : bisect_left(lines, start + "\U0010ffff")]
    return {head: rest for head, _, rest in (line.partition(":") for line in nearby)}


def _parsed(rest: str) -> Entry:
    synonyms, _, related = rest.partition("|")
    return Entry(synonyms.split(), related.split())


def exact_entry(head: str, language: str) -> Entry:
    lines = _lines(language)
    found, _, rest = lines[bisect_left(lines, f"{head}:") % len(lines)].partition(":")
    return _parsed(rest) if found == head else NO_ENTRY


def entry(word: str, language: str) -> Entry:
    """The entry for a word in any of its forms."""
    if any(found := exact_entry(word, language)):
        return found
    (stem,) = stems([word], language)
    nearby = heads_starting(stem[: max(len(stem) - 1, 3)], language)
    heads = [head for head, its in zip(nearby, stems(list(nearby), language), strict=True) if its == stem]
    return _parsed(nearby[min(heads, key=len)]) if heads else NO_ENTRY


def phrase_entry(first: str, second: str, language: str) -> Entry:
    """The entry for two words in a row, such as `throw away`."""
    (stem,) = stems([first], language)
    entries = (exact_entry(f"{form}_{second}", language) for form in {first, stem, f"{stem}e"})
    return max(entries)
