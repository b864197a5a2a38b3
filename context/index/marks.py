"""The places where a text's sections start and end."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

MAX_NAME = 80
# Definitions rank below every heading, and among themselves by indentation.
DEFINITION = 10


class Mark(NamedTuple):
    """A section starts here. Without a name, one ends here and the enclosing section goes on."""

    start: int
    level: int
    name: str


def line_before(text: str, start: int) -> int:
    return text.rfind("\n", 0, max(start - 1, 0)) + 1


def with_ends(text: str, marks: list[Mark]) -> Iterator[Mark]:
    """An entry of a reference manual ends where the text stops being indented below it."""
    for mark, following in pairwise([*marks, Mark(len(text), 0, "")]):
        yield mark
        if mark.level >= DEFINITION and (
            end := _outdented(mark.level - DEFINITION).search(text, mark.start, following.start)
        ):
            yield Mark(end.start() + 2, mark.level, "")


@cache
def _outdented(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n\n {{0,{indent}}}+(?!\.\. _)\S")
