"""Cut a passage into the pieces that an excerpt is made of: sentences, a few lines, or a code block."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .outline import outline
from .passages import CODE, PROSE, Passage

SHORTEST = 45
LONGEST = 300
LINES = 160
# A longer block is shown by the lines that matter.
WHOLE_BLOCK = 500

_END = re.compile(
    r"[.?!。？！\n](?:(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)(?<![.\d]\.)\s+(?=[^a-z\s])|(?<=[。？！])\s*|(?<=\n)(?:\s*\n|(?=[ ]*(?:[-*+] |[|+]-))))"
)


class Piece(NamedTuple):
    start: int
    end: int
    content: int


def _by_lines(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST:
        cut = (
            text.rfind("\n", start + SHORTEST, start + LINES) + 1
            or text.find("\n", start + LINES, start + LONGEST) + 1
            or text.rfind(" ", start + SHORTEST, start + LINES) + 1
            or start + LINES
        )
        yield start, cut
        start = cut
    yield start, end


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in _END.finditer(text, start, end):
        # The next line keeps its indentation.
        cut = text.rfind("\n", match.start(), match.end()) + 1 or match.end()
        if cut - start >= (SHORTEST if text[cut - 1].isascii() else SHORTEST // 3):
            yield from _by_lines(text, start, cut)
            start = cut
    if text[start:end].strip():
        yield from _by_lines(text, start, end)


_LITERAL_BLOCK = re.compile(
    r"^( *)(?:>>> .*\n(?:.+\n?)*|(?:(?!\.\. )\S.*::|\.\. (?:code|doctest|sourcecode|testcode).*)\n(?P<block>(?:\n|\1 .*\n?)+))",
    re.MULTILINE,
)


def _code_blocks(text: str) -> list[tuple[int, int]]:
    fences = outline(text, code=False).fences if "```" in text or "~~~" in text else []
    return fences or [
        block.span("block") if block["block"] else block.span() for block in _LITERAL_BLOCK.finditer(text)
    ]


def pieces(passage: Passage) -> list[Piece]:
    text = passage.text
    if passage.content != CODE | PROSE:
        return [Piece(*span, passage.content) for span in _sentences(text, 0, len(text))]
    found = []
    done = 0
    for start, end in _code_blocks(text):
        found += [Piece(*span, PROSE) for span in _sentences(text, done, start)]
        spans = [(start, end)] if end - start <= WHOLE_BLOCK else _by_lines(text, start, end)
        found += [Piece(*span, CODE) for span in spans if text[slice(*span)].strip()]
        done = end
    return found + [Piece(*span, PROSE) for span in _sentences(text, done, len(text))]
