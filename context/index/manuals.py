"""Find the headings and entries of man pages, POD and Vim's help, which mark them in ways of their own."""

import re
from collections.abc import Callable, Iterator

from ..patterns import lazy
from .marks import DEFINITION, MAX_NAME, Mark, line_before, with_ends

_FIRST_LINES = lazy(r"""(?x)\s*+(?:
    (?P<man>(?P<page>[\w.:@+-]++\(\d\w*\))\s.*\s(?P=page)\n)
  | (?P<vim>\*[\w.-]+\.txt\*\s)
  | (?P<pod>(?:\#(?!!).*\n++)*+=(?:head1|pod|encoding)\b)
)""")
# An entry's text is indented below it, unless it fits beside a short option.
_MAN = lazy(r"""(?x)\n(?:
    (?P<heading>\S.*)(?=\n(?:[ ]{3}|\t))
  | [ ]{3}(?P<subheading>\S.*)(?=\n[ ]{5})
  | (?P<indent>[ ]{4,8}+)(?P<entry>(?=--?\w).*|[\w$][\w=].*(?=\n(?:(?P=indent)[ ]{2}|\t)))
)""")
_POD = lazy(r"=(?:(?<=\n\n=)|(?<!.=)(?<!\n=))(?P<command>head\d|item|over|back)\b[ ]*+(?P<name>.*)")
_POD_MARKUP = lazy(r"X<[^>]*+>|\b[A-Z]<++ ?| ?(?<![-=])>")
# A title stands below a rule. An entry has its tags, between stars, at the end of a line.
_VIM = lazy(r"""(?x)\n(?:
    ={40,}+\n(?:\*?[\d.]++\*?\s)?(?P<heading>[^*\n]*\w)
  | (?<=\n\n)[^*\n]*+(?<=[\t ])\*(?P<tag>[^*\s]++)\*(?=(?:[\t ]++\*[^*\s]++\*)*+\n)
)""")
_LONG_OPTION = lazy(r"-\S+(?: \S+)?, (--[\w-]+)")


def _entry_name(line: str) -> str:
    """`--all` for `-a, --all`, and otherwise the first word."""
    option = _LONG_OPTION.match(line)
    return (option[1] if option else re.split(r"(?<=.)[\s=,[(]", line, maxsplit=1)[0])[:MAX_NAME]


def _goes_on(text: str, start: int, indent: int) -> bool:
    """Whether the line before has the same indentation, and so belongs to the same paragraph or entry."""
    before = text[line_before(text, start) : start]
    return len(before) - len(before.lstrip(" ")) == indent


def _man_marks(text: str) -> Iterator[Mark]:
    for match in _MAN.finditer(text):
        start, kind = match.start() + 1, match.lastgroup
        if kind != "entry":
            yield Mark(start, 1 if kind == "heading" else 2, match[kind or 0][:MAX_NAME])
        elif not _goes_on(text, start, len(match["indent"])):
            yield Mark(start, DEFINITION + len(match["indent"]), _entry_name(match[kind]))


def _pod_marks(text: str) -> Iterator[Mark]:
    depth = 0
    for match in _POD.finditer(text):
        start, command = match.start(), match["command"]
        name = _POD_MARKUP.sub("", match["name"][: 2 * MAX_NAME]).strip()
        if command == "over":
            depth += 1
        elif command == "back":
            yield Mark(start, DEFINITION + depth, "")
            depth = max(depth - 1, 0)
        elif command != "item":
            yield Mark(start, int(command[-1]), name[:MAX_NAME])
        elif name.strip("*.0123456789") and not name.startswith("* "):
            yield Mark(start, DEFINITION + depth, _entry_name(name))


def _vim_marks(text: str) -> Iterator[Mark]:
    for match in _VIM.finditer(text):
        level, name = (1, match["heading"]) if match["heading"] else (DEFINITION, match["tag"])
        yield Mark(match.start() + 1, level, name.strip()[:MAX_NAME])


_MARKS: dict[str | None, Callable[[str], Iterator[Mark]]] = {
    "man": lambda text: with_ends(text, list(_man_marks(text))),
    "pod": _pod_marks,
    "vim": _vim_marks,
}


def manual_marks(text: str) -> list[Mark] | None:
    """None if the text is in none of these formats."""
    opening = _FIRST_LINES.match(text, 0, 2000)
    return list(_MARKS[opening.lastgroup](text)) if opening else None
