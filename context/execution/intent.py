"""Find the lines of a stream that match an intent, as it goes by. Rare words count for more."""

import math
import re
from functools import cached_property

from ..budget import clipped, size

FAILURE_WORDS = ("fail", "error", "exception", "traceback", "panic", "fatal", "not ok")
FAILURE_INTENT = (
    r"fail|err[oe]|exception|crash|broke|wrong|problem|fall[ie]|guast|失败|错误|报错|异常|失敗|エラー"
)
MAX_TERMS = 24
MAX_LINE_BYTES = 300
# A word on this many lines tells little, so the search for it stops, which bounds the work.
COMMON_LINES = 3000
KEPT_LINES = 80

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
            while at >= 0 and len(found) < COMMON_LINES:
                found.append(at)
                at = _find(spelling, lowered, lowered.find("\n", at) + 1 or len(lowered))
        return found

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


class Matcher:
    def __init__(self, intent: str) -> None:
        self._intent = intent
        # For each combination of terms, the first lines that hold it and the number of all that do.
        self._lines: dict[frozenset[_Term], list[Line]] = {}
        self._counts: dict[frozenset[_Term], int] = {}

    @cached_property
    def _terms(self) -> list[_Term]:
        from .intent_words import intent_words

        terms = [_Term(word) for word in intent_words(lower_in_place(self._intent[:1000]))[:MAX_TERMS]]
        return [*terms, _Term(*FAILURE_WORDS)] if re.search(FAILURE_INTENT, self._intent.lower()) else terms

    def feed(self, first_line: int, text: str) -> None:
        wanted = [term for term in self._terms if term.lines_found < COMMON_LINES] if self._intent else []
        if not wanted:
            return
        lowered = lower_in_place(text)
        lines = text.count("\n") + 1
        places: dict[int, int] = {}
        for term in wanted:
            positions = term.positions(lowered)
            term.lines_found += len(positions)
            term.lines_searched += (
                lines if len(positions) < COMMON_LINES else text.count("\n", 0, max(positions))
            )
            for at in positions:
                places.setdefault(lowered.rfind("\n", 0, at) + 1, at)
        number, counted_to = first_line, 0
        for start, at in sorted(places.items()):
            number += text.count("\n", counted_to, start)
            counted_to = start
            end = end if (end := text.find("\n", at)) >= 0 else len(text)
            self._record(number, text[start:end], lowered[start:end], at - start)

    def _record(self, number: int, line: str, lowered: str, column: int) -> None:
        combination = frozenset(term for term in self._terms if term.is_in(lowered))
        self._counts[combination] = self._counts.get(combination, 0) + 1
        if len(kept := self._lines.setdefault(combination, [])) < KEPT_LINES:
            kept.append((number, window(line, column)))

    def best(self) -> tuple[list[Line], int]:
        """The matching lines, best first, and how many match at least."""
        scores = {terms: sum(term.weight() for term in terms) for terms in self._lines}
        floor = max(scores.values(), default=0) * 0.4
        good = sorted((terms for terms in scores if scores[terms] >= floor), key=lambda terms: -scores[terms])
        return [line for terms in good for line in self._lines[terms]], sum(
            map(self._counts.__getitem__, good)
        )


def lower_in_place(text: str) -> str:
    """Lower case with every character where it was. Only the dotted capital I would become two."""
    return text.replace("İ", "i").lower()


def window(line: str, column: int) -> str:
    """As much of a line as is worth showing, around `column`."""
    if size(line) > MAX_LINE_BYTES and column > 80:
        line = "…" + line[column - 60 : column + MAX_LINE_BYTES]
    return clipped(line, MAX_LINE_BYTES)
