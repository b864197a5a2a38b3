"""A TOML document as the same tree of nodes as a JSON one, so that one reader serves both.

tomli does the parsing. It keeps no positions, so a second pass over the valid text finds the lines.
"""

import math
import re
from collections.abc import Iterator
from datetime import date, time
from typing import Any

import tomli

from .json_nodes import Kind, Node

# Codex's limit on nested arrays and inline tables, and on the parts of one key.
MAX_TOML_DEPTH = 80

Address = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""\#[^\n]*+ | \n | [][{}=,.]
      | \"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3,5} | '{3}.*?'{3,5} | "(?:[^"\\]++|\\.)*+" | '[^']*+'
      | [^][{}=,.\s\#"']++""",
    re.VERBOSE | re.DOTALL,
)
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


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for found in _TOKEN.finditer(text + "\n"):
        if not found[0].startswith("#"):
            yield found[0], line
        line += found[0].count("\n")


class _Locator:
    """Finds the line on which each table, key and element first appears."""

    def __init__(self, text: str) -> None:
        self.tokens = _tokens(text)
        self.token, self.line = "\n", 1
        self.lines: dict[Address, int] = {}
        self.last_index: dict[Address, int] = {}

    def advance(self) -> None:
        self.token, self.line = next(self.tokens, ("", self.line))

    def run(self) -> dict[Address, int]:
        table: Address = ()
        while self.token:
            if self.token == "[":
                table = self.header()
            elif self.token in ("\n", "]"):
                self.advance()
            else:
                self.value(self.key(table))
        return self.lines

    def header(self) -> Address:
        self.advance()
        if self.token != "[":
            return self.key(())
        self.advance()
        array = self.key(())
        self.last_index[array] = index = self.last_index.get(array, -1) + 1
        self.lines[*array, index] = self.line
        return (*array, index)

    def key(self, address: Address) -> Address:
        parts = 0
        while self.token not in ("=", "]"):
            if self.token not in (".", "\n"):
                parts += 1
                if parts > MAX_TOML_DEPTH:
                    raise TomlError(_TOO_DEEP, self.line)
                if address in self.last_index:
                    address = (*address, self.last_index[address])
                quoted = self.token[0] in "\"'"
                address = (*address, tomli.loads(f"k={self.token}")["k"] if quoted else self.token)
                self.lines.setdefault(address, self.line)
            self.advance()
        self.advance()
        return address

    def value(self, address: Address, depth: int = 1) -> None:
        self.lines.setdefault(address, self.line)
        closer = {"[": "]", "{": "}"}.get(self.token)
        if closer is None:
            self.scalar()
            return
        if depth > MAX_TOML_DEPTH:
            raise TomlError(_TOO_DEEP, self.line)
        self.advance()
        index = 0
        while self.token != closer:
            if self.token in (",", "\n"):
                self.advance()
            else:
                self.value((*address, index) if closer == "]" else self.key(address), depth + 1)
                index += 1
        self.advance()

    def scalar(self) -> None:
        source, line = "", self.line
        while self.token not in (",", "]", "}", "\n"):
            source += self.token
            self.advance()
        if re.fullmatch(r"[-+]?[\d_.]+([eE][-+]?[\d_]+)?", source) and math.isinf(float(source)):
            raise TomlError(_TOO_LARGE, line)
