"""A TOML document as the same tree of nodes as a JSON one, so that one reader serves both.

tomli does the parsing. It keeps no positions, so a second pass over the valid text finds the lines.
"""

import math
import re
from bisect import bisect_left
from datetime import date, time
from typing import Any

import tomli

from .json_nodes import Kind, Node
from .toml_entries import Entry, scan_entries

# Codex's limit on nested arrays and inline tables, and on the parts of one key.
MAX_TOML_DEPTH = 80

Address = tuple[str | int, ...]

_DECIMAL = re.compile(r"[-+]?[\d_.]+([eE][-+]?[\d_]+)?")
_TOO_DEEP = f"values nest more than {MAX_TOML_DEPTH} deep"
_TOO_LARGE = "a number needs over 64 bits"
_KINDS: dict[type, Kind] = {str: "string", bool: "boolean", int: "number", float: "number"}


class TomlError(ValueError):
    def __init__(self, reason: str, line: int) -> None:
        super().__init__(f"line {line}: {reason}")
        self.reason, self.line = reason, line


def scan_toml(text: str) -> Node:
    """The tree of `text`, with lines but no offsets. Raises TomlError for what Codex cannot parse."""
    try:
        return _node(tomli.loads(text), (), _Locator(text).run(), 1)
    except tomli.TOMLDecodeError as error:
        raise TomlError(f"column {error.colno}: {error.msg}", error.lineno) from error
    except RecursionError as error:
        raise TomlError(_TOO_DEEP, 1) from error
    except TomlError:
        raise
    except ValueError as error:
        # Python itself refuses an integer of thousands of digits.
        raise TomlError(_TOO_LARGE, 1) from error


def _node(value: Any, address: Address, lines: dict[Address, int], line: int) -> Node:
    line = lines.get(address, line)
    if isinstance(value, dict | list):
        node = Node("object" if isinstance(value, dict) else "array", line)
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            node.children.append(_node(item, (*address, step), lines, line))
    elif isinstance(value, date | time):
        # Codex takes a date wherever it takes a string.
        node = Node("string", line, value=value.isoformat().replace("+00:00", "Z"))
    elif type(value) is int and not -(2**63) <= value < 2**63:
        raise TomlError(_TOO_LARGE, line)
    else:
        node = Node(_KINDS[type(value)], line, value=value)
    if address and isinstance(address[-1], str):
        node.key = Node("string", line, value=address[-1])
    return node


class _Locator:
    """Finds the line on which each table, key and element first appears."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.line_ends = [found.start() for found in re.finditer("\n", text)]
        self.lines: dict[Address, int] = {}
        self.last_index: dict[Address, int] = {}

    def run(self) -> dict[Address, int]:
        table: Address = ()
        for entry in scan_entries(self.text):
            if entry.value:
                self.value(self.key(table, entry), entry)
                continue
            table = self.key((), entry)
            if entry.adds_table:
                self.last_index[table] = self.last_index.get(table, -1) + 1
                table = (*table, self.last_index[table])
                self.lines[table] = self.line(entry)
        return self.lines

    def line(self, entry: Entry) -> int:
        return bisect_left(self.line_ends, entry.start) + 1

    def key(self, address: Address, entry: Entry) -> Address:
        if len(entry.key_spans) > MAX_TOML_DEPTH:
            raise TomlError(_TOO_DEEP, self.line(entry))
        for name in entry.keys[len(entry.scope) :]:
            if address in self.last_index:
                address = (*address, self.last_index[address])
            address = (*address, name)
            self.lines.setdefault(address, self.line(entry))
        return address

    def value(self, address: Address, entry: Entry, depth: int = 1) -> None:
        assert entry.value
        start, end = entry.value
        self.lines.setdefault(address, self.line(entry))
        if self.text[start] in "[{" and depth > MAX_TOML_DEPTH:
            raise TomlError(_TOO_DEEP, self.line(entry))
        if (number := _DECIMAL.fullmatch(self.text, start, end)) and math.isinf(float(number[0])):
            raise TomlError(_TOO_LARGE, self.line(entry))
        for member in entry.members:
            self.value(self.key(address, member), member, depth + 1)
        for index, element in enumerate(entry.elements):
            self.value((*address, index), element, depth + 1)
