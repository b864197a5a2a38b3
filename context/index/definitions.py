"""Tell the place that says what a name or symbol is from the many that use it."""

import re

from ..patterns import lazy

_DECLARATION = lazy(
    r"(?P<macro>#\s*define\s+)|(?P<value>(?:\s*(?:export|const|let|var|static|final)\s)*_*)"
    r"|[A-Za-z_][\w()]*(?: [\w*]+)* \**"
)
_MARKUP = " \t\xa0|`*\"'"


def declares(code: str, name: str) -> bool:
    """Whether a line of the code gives the name a value, or declares it as C does."""
    end = 0
    while (start := code.find(name, end)) >= 0:
        end = start + len(name)
        if before := _DECLARATION.fullmatch(code, code.rfind("\n", 0, start) + 1, start):
            after = (
                r"\s" if before["macro"] else r" ?=[^=]|: " if before["value"] is not None else r" ?(OF)?\("
            )
            if re.match(after, code[end : end + 5]):
                return True
    return False


def explains(prose: str, symbol: str) -> bool:
    """Whether a line starts with the symbol, as a row of a table or an entry of a list does."""
    return symbol in prose and any(line.lstrip(_MARKUP).startswith(symbol) for line in prose.split("\n"))
