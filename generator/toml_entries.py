"""Where each header, key and value stands in the text of a valid TOML document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import tomli

Keys = tuple[str, ...]

_STRING = r'''"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*\''''
_KEY_PART = re.compile(rf"[ \t]*([A-Za-z0-9_-]+|{_STRING})[ \t]*(\.?)")
_GAP = re.compile(r"(?:[\s,\ufeff]|#[^\n]*)*+")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}#]+(?: \d\d:[^\s,\]}}#]+)?", re.DOTALL)
_EQUALS = re.compile(r"=[ \t]*")
_REST_OF_LINE = re.compile(r"[^\n]*\n?")


@dataclass
class Entry:
    """A table header, a `key = value` line, or a member of an inline table."""

    # The table that the entry's own key is relative to.
    scope: Keys
    keys: Keys
    key_spans: list[tuple[int, int]]
    # A header or a line takes whole lines; a member takes its key and its value.
    start: int
    end: int = 0
    value: tuple[int, int] | None = None
    members: list["Entry"] = field(default_factory=list)
    # The values of an array, each with the array's keys and no key of its own.
    elements: list["Entry"] = field(default_factory=list)
    # Whether the header is written `[[...]]`.
    adds_table: bool = False


def scan_entries(text: str) -> list[Entry]:
    lines: list[Entry] = []
    section: Keys = ()
    position = 0
    while (position := _skip(_GAP, text, position)) < len(text):
        if text[position] == "[":
            adds_table = text[position + 1] == "["
            line = _scan_key(text, position + 1 + adds_table, ())
            section, line.adds_table = line.keys, adds_table
        else:
            line = _scan_pair(text, position, section)
        line.start = text.rfind("\n", 0, position) + 1 or int(text.startswith("\ufeff"))
        position = line.end = _skip(_REST_OF_LINE, text, line.end)
        lines.append(line)
    return lines


def _scan_key(text: str, position: int, scope: Keys) -> Entry:
    entry = Entry(scope, scope, [], position)
    while part := _KEY_PART.match(text, position):
        word = part[1]
        entry.keys += (_key_name(word),)
        entry.key_spans.append(part.span(1))
        position = entry.end = part.end()
        if not part[2]:
            break
    return entry


def _key_name(word: str) -> str:
    if "\\" in word:
        return next(iter(tomli.loads(f"{word}=0")))
    return word[1:-1] if word[0] in "'\"" else word


def _scan_pair(text: str, position: int, scope: Keys) -> Entry:
    entry = _scan_key(text, position, scope)
    return _scan_value(text, _skip(_EQUALS, text, entry.end), entry)


def _scan_value(text: str, start: int, entry: Entry) -> Entry:
    """Complete `entry` with the value at `start`."""
    if text[start] in "[{":
        inner = entry.elements if text[start] == "[" else entry.members
        position = start + 1
        while text[position := _skip(_GAP, text, position)] not in "]}":
            if inner is entry.elements:
                inner.append(_scan_value(text, position, Entry(entry.keys, entry.keys, [], position)))
            else:
                inner.append(_scan_pair(text, position, entry.keys))
            position = inner[-1].end
        entry.end = position + 1
    else:
        entry.end = _skip(_SCALAR, text, start)
    entry.value = (start, entry.end)
    return entry


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    assert found, "the text is valid TOML"
    return found.end()


def with_members(entries: list[Entry]) -> Iterator[Entry]:
    for entry in entries:
        yield entry
        yield from with_members(entry.members)
