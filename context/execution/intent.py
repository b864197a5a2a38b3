"""Find the lines of a stream that match an intent, as it goes by. Rare words count for more."""

import math
import re
from collections import defaultdict
from functools import cached_property

from ...hooks.context.excerpts import byte_size, clip, lower_in_place

FAILURE_WORDS = ("fail", "error", "exception", "traceback", "panic", "fatal", "not ok")
FAILURE_INTENT = (
    r"fail|err[oe]|exception|crash|broke|wrong|problem|fall[ie]|guast|失败|错误|报错|异常|失敗|エラー"
)
MAX_TERMS = 24
MAX_LINE_BYTES = 300
# The search for a word stops once it is on too many lines to tell anything, which bounds the work.
COMMON_LINES, COMMON_SHARE, MAX_LINES = 2000, 0.25, 50_000
KEPT_LINES = 80
MIN_SCORE_SHARE = 0.4
_NO_DIGITS = str.maketrans("", "", "0123456789")

Line = tuple[int, str]


class _Term:
    """One idea, under one or more spellings."""

    def __init__(self, *spellings: str) -> None:
        self.spellings = spellings
        self.lines_found = 0
        self.lines_searched = 0

    def positions(self, lowered: str) -> list[int]:
        """The first place on each line."""
        found: list[int] = []
        for spelling in self.spellings:
            at = _find(spelling, lowered, 0)
            while at >= 0:
                found.append(at)
                at = _find(spelling, lowered, lowered.find("\n", at) + 1 or len(lowered))
        return found

    def is_common(self) -> bool:
        return self.lines_found > min(MAX_LINES, max(COMMON_LINES, self.lines_searched * COMMON_SHARE))

    def is_in(self, line: str) -> bool:
        return any(_find(spelling, line, 0) >= 0 for spelling in self.spellings)

    def weight(self) -> float:
        return math.log((self.lines_searched + 2) / (min(self.lines_found, self.lines_searched) + 1))


def _find(spelling: str, text: str, start: int) -> int:
    """A long word may be part of a name, as `error` is of `valueerror`. `500` may not be part of `15003`."""
    at = text.find(spelling, start)
    if (
        at < 0
        or not spelling.isascii()
        or not spelling.isalnum()
        or (len(spelling) > 3 and spelling.isalpha())
    ):
        return at
    edge = "[0-9]" if spelling[-1].isdigit() else "(?!)"
    before = "[0-9]" if spelling[0].isdigit() else "[a-z]"
    found = re.compile(f"{spelling}(?<!{before}{spelling})(?!{edge})").search(text, at)
    return found.start() if found else -1


class _Group:
    """The lines that hold one combination of terms. Repeats, which differ only in numbers, come last."""

    def __init__(self) -> None:
        self.count = 0
        self._kept: list[tuple[int, Line]] = []
        self._shapes: dict[str, int] = {}

    def add(self, number: int, line: str, column: int) -> None:
        self.count += 1
        if len(self._kept) >= 2 * KEPT_LINES:
            return
        shape = line[:MAX_LINE_BYTES].translate(_NO_DIGITS)
        repeats = self._shapes[shape] = self._shapes.get(shape, -1) + 1
        if not repeats or len(self._kept) < KEPT_LINES:
            self._kept.append((repeats, (number, window(line, column))))

    def lines(self) -> list[Line]:
        return [line for _, line in sorted(self._kept)]


class Matcher:
    def __init__(self, intent: str) -> None:
        self._intent = intent
        self._groups: defaultdict[frozenset[_Term], _Group] = defaultdict(_Group)

    @cached_property
    def _terms(self) -> list[_Term]:
        from .intent_words import intent_words

        terms = [_Term(word) for word in intent_words(lower_in_place(self._intent[:1000]))[:MAX_TERMS]]
        return [*terms, _Term(*FAILURE_WORDS)] if re.search(FAILURE_INTENT, self._intent.lower()) else terms

    def feed(self, first_line: int, text: str) -> None:
        wanted = [term for term in self._terms if not term.is_common()] if self._intent else []
        if not wanted:
            return
        lowered = lower_in_place(text)
        lines = text.count("\n") + 1
        places: dict[int, int] = {}
        for term in wanted:
            positions = term.positions(lowered)
            term.lines_found += len(positions)
            term.lines_searched += lines
            for at in positions:
                places.setdefault(lowered.rfind("\n", 0, at) + 1, at)
        self._record(first_line, text, lowered, places)

    def _record(self, number: int, text: str, lowered: str, places: dict[int, int]) -> None:
        """`places` maps the start of each matching line to a match in it."""
        counted_to = 0
        for start, at in sorted(places.items()):
            number += text.count("\n", counted_to, start)
            counted_to = start
            end = end if (end := text.find("\n", at)) >= 0 else len(text)
            combination = frozenset(term for term in self._terms if term.is_in(lowered[start:end]))
            self._groups[combination].add(number, text[start:end], at - start)

    def best(self) -> tuple[list[Line], int]:
        """The matching lines, best first, and how many match at least."""
        scores = {group: sum(term.weight() for term in terms) for terms, group in self._groups.items()}
        floor = max(scores.values(), default=0) * MIN_SCORE_SHARE
        good = sorted((group for group in scores if scores[group] >= floor), key=lambda group: -scores[group])
        return [line for group in good for line in group.lines()], sum(group.count for group in good)


def window(line: str, column: int) -> str:
    """As much of a line as is worth showing, around `column`."""
    if byte_size(line) > MAX_LINE_BYTES and column > 80:
        line = "…" + line[column - 60 : column + MAX_LINE_BYTES]
    return clip(line, MAX_LINE_BYTES)
