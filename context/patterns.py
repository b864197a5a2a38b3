"""Regular expressions that are compiled at their first use, because most processes need few of them."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import AnyStr, cast

_waiting: list["_Lazy"] = []


class _Lazy:
    def __init__(self, source: str | bytes) -> None:
        self.pattern = source
        _waiting.append(self)

    def __getattr__(self, name: str) -> object:
        found = vars(self)[name] = getattr(re.compile(self.pattern), name)
        return found


def lazy(source: AnyStr) -> re.Pattern[AnyStr]:
    """Call its methods. The functions of `re` do not take it for a pattern."""
    return cast("re.Pattern[AnyStr]", _Lazy(source))


def compile_waiting(is_idle: Callable[[], bool]) -> None:
    """Put the patterns into the cache of `re`, for as long as there is nothing else to do."""
    # Another thread may take the last one.
    with suppress(IndexError):
        while _waiting and is_idle():
            re.compile(_waiting.pop().pattern)
