"""Ready-made lists of the passages that hold each common word, in any of its English forms.

In a large index, having FTS5 produce them would be half of a search. A list is an array of ids, and is never
edited. It covers the passages below the counter `listed`, less the `gaps` that removals have left, and FTS5
answers for the passages that came later.
"""

import sqlite3
from array import array
from collections.abc import Callable
from typing import NamedTuple

from .database import count_up, counter
from .words import TITLE_MARK

# In passages: the smallest index that gets lists, and what makes a word common.
LARGE = 8000
COMMON = 32
# The lists are made again once there are more gaps, or more later passages for each listed one.
MOST_GAPS = 64
MOST_LATER = 0.25

# Unsigned, in four bytes.
ID = "I"


class Family(NamedTuple):
    """The forms of a listed word, and the ids of the passages that held any when it was listed."""

    forms: tuple[str, ...]
    in_title: bytes
    in_text: bytes


def _is_outdated(db: sqlite3.Connection) -> bool:
    size = counter(db, "passages")
    (gaps,) = db.execute("SELECT count(*) FROM gaps").fetchone()
    if gaps > MOST_GAPS or size < LARGE:
        return bool(counter(db, "listed"))
    query = "SELECT total(last - first + 1) FROM sources WHERE last >= ?"
    (later,) = db.execute(query, (counter(db, "listed"),)).fetchone()
    return bool(later > MOST_LATER * (size - later))


def _vocabulary(db: sqlite3.Connection, mark: str) -> dict[str, int]:
    """The words of plain letters behind the mark, and the number of passages that hold each."""
    query = """SELECT substr(term, length(?1) + 1) AS word, doc FROM vocabulary
        WHERE term BETWEEN ?1 || 'a' AND ?1 || '{' AND word NOT GLOB '*[^a-z]*'"""
    return dict(db.execute(query, (mark,)))


def _common_families(db: sqlite3.Connection) -> dict[str, list[str]]:
    # Most indexes are too small to need the stemmer.
    from .language import ENGLISH, ENGLISH_FILLER, stems

    counts = _vocabulary(db, "")
    families: dict[str, list[str]] = {}
    for word, stem in zip(counts, stems(list(counts), ENGLISH), strict=True):
        families.setdefault(stem, []).append(word)
    # Small words have the longest lists, and hardly any query asks for them.
    return {
        stem: forms
        for stem, forms in families.items()
        if sum(map(counts.__getitem__, forms)) >= COMMON and not ENGLISH_FILLER.issuperset(forms)
    }


def _holders(db: sqlite3.Connection, words: list[str]) -> "array[int]":
    from msgspec.json import decode

    if not words:
        return array(ID)
    match = " OR ".join(f'"{word}"' for word in words)
    ((numbers,),) = db.execute("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", (match,))
    return array(ID, decode(numbers))


def refresh(db: sqlite3.Connection, check_cancelled: Callable[[], None]) -> None:
    if not _is_outdated(db):
        return
    db.execute("DELETE FROM word_lists")
    db.execute("DELETE FROM gaps")
    count_up(db, "listed", -counter(db, "listed"))
    if counter(db, "passages") < LARGE:
        return
    in_titles = _vocabulary(db, TITLE_MARK)
    for stem, forms in _common_families(db).items():
        check_cancelled()
        marked = [TITLE_MARK + form for form in forms if form in in_titles]
        row = stem, " ".join(forms), _holders(db, marked), _holders(db, forms)
        db.execute("INSERT INTO word_lists VALUES (?, ?, ?, ?)", row)
    count_up(db, "listed", counter(db, "next passage"))
