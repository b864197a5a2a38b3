"""Edits to spans of a text, shared by the JSON and TOML editors."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

Span = tuple[int, int]

_COMMA_OR_COMMENT = re.compile(r"(#[^\n]*)|,")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def apply_splices(text: str, splices: Iterable[Splice]) -> str:
    """The splices must not overlap."""
    pieces, position = [], 0
    for splice in sorted(splices):
        pieces += [text[position : splice.start], splice.text]
        position = splice.end
    return "".join([*pieces, text[position:]])


def line_ending(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def removal_from_list(
    text: str, brackets: Span, items: Sequence[Span], leaving: Collection[int]
) -> Iterator[Splice]:
    """Take the items numbered in `leaving` out of a bracketed, comma-separated list.

    Each goes with the separator before it, which undoes an append exactly. Items at the head of the
    list have none, and take the one after them.
    """
    at_head = True
    for index, (start, end) in enumerate(items):
        if index not in leaving:
            at_head = False
            continue
        if at_head:
            end_of_gap = items[index + 1][0] if index + 1 < len(items) else brackets[1] - 1
            yield Splice(start, end_of_gap, _comments_only(text[end:end_of_gap]))
        else:
            start_of_gap = items[index - 1][1]
            yield Splice(start_of_gap, end, _comments_only(text[start_of_gap:start]))


def _comments_only(gap: str) -> str:
    return _COMMA_OR_COMMENT.sub(r"\1", gap) if "#" in gap else ""
