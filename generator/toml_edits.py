"""Change a few keys of a valid TOML document and keep every other byte.

tomlkit only spells keys and values here: when it edits, it deletes the comments that follow a
removed table and writes LF into CRLF files.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

import tomli
import tomlkit

from .errors import Refusal
from .text_edits import Splice, apply_splices, line_ending, removal_from_list
from .toml_entries import Entry, Keys, scan_entries, with_members

_BLANK_LINE_BEFORE = re.compile(r"(?<=\n)\r?\n\Z")


@lru_cache(maxsize=8)
def parse(text: str) -> dict[str, Any]:
    """The document, shared between callers: read it only."""
    return tomli.loads(text.removeprefix("\ufeff"))


def set_values(text: str, values: Mapping[Keys, Any]) -> str:
    """Give each key its value (anything but a table). New tables go at the end."""
    if not values:
        return text
    leaves = _leaves(text)
    changes = {keys: value for keys, value in values.items() if leaves.get(keys) != value}
    for keys, value in changes.items():
        text = apply_splices(text, [_setting(text, keys, tomlkit.item(value).as_string())])
    return _checked(text, leaves | changes) if changes else text


def delete_keys(text: str, doomed: Collection[Keys]) -> str:
    """Remove each key with all that it holds. Comments on lines of their own stay."""
    if not doomed:
        return text
    doomed = set(doomed)

    def is_doomed(keys: Keys) -> bool:
        return any(keys[:depth] in doomed for depth in range(1, len(keys) + 1))

    expected = {keys: value for keys, value in _leaves(text).items() if not is_doomed(keys)}
    splices = [splice for entry in scan_entries(text) for splice in _removals(text, entry, is_doomed)]
    return _checked(apply_splices(text, splices), expected)


def rename_keys(text: str, parent: Keys, names: Mapping[str, str]) -> str:
    """Rename keys of the table `parent`, all at once and where they stand."""
    if not names:
        return text
    depth = len(parent)

    def renamed(keys: Keys) -> Keys:
        if keys[:depth] == parent and len(keys) > depth and keys[depth] in names:
            return (*parent, names[keys[depth]], *keys[depth + 1 :])
        return keys

    splices = [
        Splice(*entry.key_spans[depth - len(entry.scope)], _spell((names[entry.keys[depth]],)))
        for entry in with_members(scan_entries(text))
        if len(entry.scope) <= depth and renamed(entry.keys) != entry.keys
    ]
    expected = {renamed(keys): value for keys, value in _leaves(text).items()}
    return _checked(apply_splices(text, splices), expected)


def _setting(text: str, keys: Keys, value: str) -> Splice:
    lines = scan_entries(text)
    holders = [e for e in with_members(lines) if e.value and e.keys == keys[: len(e.keys)]]
    if holders:
        holder = holders[-1]
        assert holder.value
        if holder.keys == keys:
            return Splice(*holder.value, value)
        end = holder.members[-1].end if holder.members else holder.value[0] + 1
        return Splice(end, end, f"{', ' * bool(holder.members)}{_spell(keys[len(holder.keys) :])} = {value}")
    return _new_line(text, lines, keys, value)


def _new_line(text: str, lines: list[Entry], keys: Keys, value: str) -> Splice:
    table, newline = keys[:-1], line_ending(text)
    siblings = [
        line
        for line in lines
        if (line.keys[: len(table)] == table and len(line.scope) <= len(table) and line.value)
        or line.keys == table
    ]
    if siblings:
        last = siblings[-1]
        end, addition = last.end, f"{_spell(keys[len(last.scope if last.value else table) :])} = {value}"
    else:
        end = len(text)
        blank_line = newline if text.strip("\ufeff") else ""
        addition = f"{blank_line}[{_spell(table)}]{newline}{_spell(keys[-1:])} = {value}"
    unfinished = text[:end].strip("\ufeff") and text[end - 1] != "\n"
    return Splice(end, end, (newline if unfinished else "") + addition + newline)


def _removals(text: str, line: Entry, is_doomed: Callable[[Keys], bool]) -> Iterator[Splice]:
    if is_doomed(line.keys):
        blank = None if line.value else _BLANK_LINE_BEFORE.search(text, max(line.start - 2, 0), line.start)
        yield Splice(blank.start() if blank else line.start, line.end, "")
        return
    spans = [(member.start, member.end) for member in line.members]
    leaving = {index for index, member in enumerate(line.members) if is_doomed(member.keys)}
    if leaving and line.value:
        yield from removal_from_list(text, line.value, spans, leaving)
    for index, member in enumerate(line.members):
        if index not in leaving:
            yield from _removals(text, member, is_doomed)


def _spell(keys: Keys) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys)


def _leaves(text: str) -> dict[Keys, Any]:
    leaves: dict[Keys, Any] = {}
    # Floats stay text, because NaN would never equal itself.
    tables: list[tuple[Keys, dict[str, Any]]] = [
        ((), tomli.loads(text.removeprefix("\ufeff"), parse_float=str))
    ]
    while tables:
        keys, content = tables.pop()
        for key, value in content.items():
            if isinstance(value, dict):
                tables.append(((*keys, key), value))
            else:
                leaves[*keys, key] = value
    return leaves


def _checked(text: str, expected: dict[Keys, Any]) -> str:
    """`text`, once a real parser agrees that the edit did what was meant and nothing else."""
    try:
        if _leaves(text) == expected:
            return text
    except tomli.TOMLDecodeError:
        pass
    raise Refusal(
        "config.toml cannot be edited safely, so nothing was changed. "
        "Check that `features`, `hooks.state`, `mcp_servers` and their entries are tables."
    )
