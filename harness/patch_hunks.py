"""Change a file's text by the hunks of a patch, as Codex does."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

_PLAIN_PUNCTUATION = {
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " "),
}
# Codex compares lines in each of these ways in turn.
_COMPARISONS: tuple[Callable[[str], str], ...] = (
    lambda line: line.rstrip("\r\n"),
    str.rstrip,
    str.strip,
    lambda line: line.strip().translate(_PLAIN_PUNCTUATION),
)


@dataclass
class _Hunk:
    # The text after `@@`: a line that comes before the change.
    anchor: str = ""
    # Each starts with a space, + or -, or is empty.
    lines: list[str] = field(default_factory=list)
    at_end: bool = False

    @property
    def old(self) -> list[str]:
        return [line[1:] for line in self.lines if not line.startswith("+")]


def apply_hunks(text: str, patch: list[str]) -> str:
    """Raises ValueError where Codex would refuse. Lines that stay keep their spelling and their ends."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    if lines and not text.endswith("\n"):
        lines[-1] += ending
    position, appended = 0, []
    for hunk in _read_hunks(patch):
        if hunk.anchor:
            position = _find([hunk.anchor], lines, position) + 1
        if hunk.old:
            position = _replace(hunk, lines, _locate(hunk, lines, position), ending)
        else:
            appended += [line[1:] + ending for line in hunk.lines]
    return "".join(lines + appended)


def _read_hunks(patch: list[str]) -> list[_Hunk]:
    hunks: list[_Hunk] = []
    for line in patch:
        if line.startswith("@@"):
            hunks.append(_Hunk(line[2:].strip()))
            continue
        hunks = hunks or [_Hunk()]
        if line == "*** End of File":
            hunks[-1].at_end = True
        elif line[:1] in " +-":
            hunks[-1].lines.append(line)
        else:
            raise ValueError("each line of a hunk must start with a space, + or -")
    if not hunks or not all(hunk.lines for hunk in hunks):
        raise ValueError("an update needs one or more hunks, each with lines")
    return hunks


def _locate(hunk: _Hunk, lines: list[str], position: int) -> int:
    try:
        return _find(hunk.old, lines, position, hunk.at_end)
    except ValueError:
        if hunk.lines[-1].strip(" ") or len(hunk.old) < 2:
            raise
    # An empty last line may only part this section from the next.
    hunk.lines.pop()
    return _find(hunk.old, lines, position, hunk.at_end)


def _find(wanted: list[str], lines: list[str], position: int, at_end: bool = False) -> int:
    last = len(lines) - len(wanted)
    for clean in _COMPARISONS:
        target = [*map(clean, wanted)]
        for start in range(max(position, last) if at_end else position, last + 1):
            if all(clean(lines[start + offset]) == line for offset, line in enumerate(target)):
                return start
    raise ValueError(f"the lines to change were not found: {wanted[0]}")


def _replace(hunk: _Hunk, lines: list[str], start: int, ending: str) -> int:
    """Change `lines` from `start` on, and return the place after the change."""
    end, new = start, []
    for line in hunk.lines:
        if line.startswith("+"):
            new.append(line[1:] + ending)
            continue
        if not line.startswith("-"):
            new.append(lines[end])
        end += 1
    lines[start:end] = new
    return start + len(new)
