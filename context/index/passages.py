"""Cut a text into passages along its structure. Joined again, they give the text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ..patterns import lazy
from .manuals import manual_marks
from .marks import DEFINITION, Mark
from .outline import CODE_SUFFIXES, Outline, is_code, outline, suffix_of

# What a passage holds, as bits.
PROSE = 1
CODE = 2

PASSAGE_CHARS = 900
# A code block stays whole up to this size.
MAX_PASSAGE_CHARS = 4000
TITLE_SEPARATOR = " > "
_TITLE_DEPTH = 4
_MARKUP = lazy(r":[a-z:]+:(?=`)|[`*]|\]\([^)]*\)|\[(?=[^\]]*\]\()")
# A line typed at a prompt stays with the sentence that announces it.
COMMAND = lazy(r"\n[ \xa0]++[#$] ")
_BREAKS = ("\n\n", "\n", ". ", "。", " ", ",")

Fences = list[tuple[int, int]]


class Passage(NamedTuple):
    line: int
    content: int
    # Whether the section that the title names starts here.
    opens: bool
    title: str
    text: str

    @property
    def name(self) -> str:
        """The innermost section's, without any arguments."""
        return self.title.rpartition(TITLE_SEPARATOR)[2].partition("(")[0]


def _sections(text: str, marks: list[Mark]) -> Iterator[tuple[int, int, bool, str]]:
    """Each stretch's start and end, whether it opens a section, and its title, with those around it."""
    levels: list[int] = []
    names: list[str] = []
    start, opens = 0, True
    for mark in marks:
        if mark.start > start:
            yield start, mark.start, opens, TITLE_SEPARATOR.join(names[-_TITLE_DEPTH:])
            start = mark.start
        kept = bisect_left(levels, mark.level)
        del levels[kept:], names[kept:]
        if opens := bool(mark.name):
            levels.append(mark.level)
            names.append(mark.name if mark.level >= DEFINITION else _MARKUP.sub("", mark.name))
    yield start, len(text), opens, TITLE_SEPARATOR.join(names[-_TITLE_DEPTH:])


def _fence_around(fences: Fences, offset: int) -> tuple[int, int] | None:
    before = bisect_left(fences, (offset, 0))
    return fences[before - 1] if before and offset < fences[before - 1][1] else None


def _cut(text: str, start: int, end: int, size: int, fences: Fences) -> int:
    """Where the passage that begins at `start` ends."""
    cut = start + size
    for separator in _BREAKS:
        if (found := text.rfind(separator, start + size // 4, start + size * 4 // 3 - 100)) >= 0:
            cut = found + len(separator)
            break
    if COMMAND.match(text, cut - 1) and (found := text.rfind("\n\n", start + size // 4, cut - 1)) >= 0:
        cut = found + 2
    if fences and (fence := _fence_around(fences, cut)):
        if fence[0] >= start and fence[1] - fence[0] <= MAX_PASSAGE_CHARS:
            return min(fence[1], end)
        return fence[0] if fence[0] > start else cut
    return cut


def _content(piece: str, start: int, fences: Fences) -> int:
    if fences:
        end = start + len(piece)
        before = bisect_right(fences, (end, 0))
        if before and fences[before - 1][1] > start:
            first, last = fences[before - 1]
            return CODE if first <= start and end <= last else CODE | PROSE
    # Looking for one character is far quicker than looking for several.
    return CODE | PROSE if (">" in piece and ">>> " in piece) or "::\n\n" in piece else PROSE


def split(text: str, name: str = "") -> Iterator[Passage]:
    """The passages of a text whose lines end in `\\n`. `name` is its file's name, where it has one."""
    manual = None if suffix_of(name) in CODE_SUFFIXES else manual_marks(text)
    code = manual is None and is_code(name, text)
    marks, fences = outline(text, code) if manual is None else Outline(manual, [])
    line = 1
    for start, end, opens, title in _sections(text, marks):
        while start < end:
            cut = (
                end
                if end - start <= PASSAGE_CHARS * 4 // 3
                else _cut(text, start, end, PASSAGE_CHARS, fences)
            )
            # The tail of an oversized block ends with its fence, so a mixed passage holds whole blocks only.
            if fences and (fence := _fence_around(fences, start)):
                cut = min(cut, fence[1])
            piece = text[start:cut]
            yield Passage(line, CODE if code else _content(piece, start, fences), opens, title, piece)
            line += piece.count("\n")
            start, opens = cut, False
