"""Regular expressions that are compiled at their first use, because most processes need few of them."""

import re
from typing import AnyStr, cast


class _Lazy:
    def __init__(self, source: str | bytes) -> None:
        self.pattern = source

    def __getattr__(self, name: str) -> object:
        found = vars(self)[name] = getattr(re.compile(self.pattern), name)
        return found


def lazy(source: AnyStr) -> re.Pattern[AnyStr]:
    """Call its methods. The functions of `re` do not take it for a pattern."""
    return cast("re.Pattern[AnyStr]", _Lazy(source))
