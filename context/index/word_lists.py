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
COMMON = 24
# The lists are made again once there are more gaps, or more later passages for each listed one.
MOST_GAPS = 64
MOST_LATER = 0.25

# Unsigned, in four bytes.
ID = "I"


class Family(NamedTuple):
    """The forms of a listed word, and the ids of the passages that held any when it was listed."""

    forms: str
    in_title: bytes
    in_text: bytes

    @property
    def size(self) -> int:
        return len(self.in_text) // array(ID).itemsize


def _is_outdated(db: sqlite3.Connection) -> bool:
    size = counter(db, "passages")
    (gaps,) = db.execute("SELECT count(*) FROM gaps").fetchone()
    if gaps > MOST_GAPS or size < LARGE:
        return bool(counter(db, "listed"))
    query = "SELECT total(last - first + 1) FROM sources WHERE last >= ?"
    (later,) = db.execute(query, (counter(db, "listed"),)).fetchone()
    return bool(later > MOST_LATER * (size - later))


def _common_families(db: sqlite3.Connection) -> dict[str, list[str]]:
    # Most indexes are too small to need the stemmer.
    from .language import ENGLISH, stems

    query = "SELECT term, doc FROM vocabulary WHERE term BETWEEN 'a' AND '{' AND term NOT GLOB '*[^a-z]*'"
    counts = dict(db.execute(query))
    families: dict[str, list[str]] = {}
    for word, stem in zip(counts, stems(list(counts), ENGLISH), strict=True):
        families.setdefault(stem, []).append(word)
    return {stem: forms for stem, forms in families.items() if sum(map(counts.__getitem__, forms)) >= COMMON}


def _holders(db: sqlite3.Connection, forms: list[str], mark: str) -> "array[int]":
    from msgspec.json import decode

    match = " OR ".join(f'"{mark}{form}"' for form in forms)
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
    for stem, forms in _common_families(db).items():
        check_cancelled()
        in_text, in_title = (_holders(db, forms, mark) for mark in ("", TITLE_MARK))
        row = stem, " ".join(forms), in_title, in_text
        db.execute("INSERT INTO word_lists VALUES (?, ?, ?, ?)", row)
    count_up(db, "listed", counter(db, "next passage"))
