"""A strict JSON scanner that remembers where everything is.

`text[node.start : node.end]` is a node's own source, so a caller can edit one value and keep every
other character. Unlike `json.loads` it keeps repeated keys, and rejects NaN and Infinity as Codex does.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

MAX_DEPTH = 500

Kind = Literal["object", "array", "string", "number", "boolean", "null"]

_TOKEN = re.compile(
    r"""[ \t\r\n]*+(?:
        (?P<string>"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")
      | (?P<number>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?)
      | (?P<boolean>true|false) | (?P<null>null) | (?P<mark>[][{}:,]) | (?P<end>\Z) | (?P<other>.)
    )""",
    re.VERBOSE,
)
_CLOSERS = {"object": "}", "array": "]"}


@dataclass(slots=True, eq=False)
class Node:
    kind: Kind
    line: int
    # Offsets in characters; `end` is exclusive.
    start: int = 0
    end: int = 0
    # The value of a string, number or boolean.
    value: Any = None
    # The elements of an array, or the values of an object, in order.
    children: list["Node"] = field(default_factory=list, repr=False)
    # The string node that names this value, where its parent is an object.
    key: "Node | None" = None

    @property
    def name(self) -> str:
        return str(self.key.value) if self.key else ""

    @property
    def key_line(self) -> int:
        return (self.key or self).line

    def get(self, name: str) -> "Node | None":
        """The first member of an object with this name."""
        return next((child for child in self.children if child.key and child.name == name), None)

    def walk(self) -> Iterator[tuple["Node", int]]:
        """This node and all below it, in order, each with its distance from this one."""
        pending = [(self, 0)]
        while pending:
            node, distance = pending.pop()
            yield node, distance
            pending.extend((child, distance + 1) for child in reversed(node.children))

    def to_python(self) -> Any:
        if self.kind not in _CLOSERS:
            return self.value
        values = list(map(Node.to_python, self.children))
        if self.kind == "array":
            return values
        return {child.name: value for child, value in zip(self.children, values, strict=True)}


class JsonError(ValueError):
    def __init__(self, reason: str, line: int, column: int) -> None:
        super().__init__(f"line {line}, column {column}: {reason}")
        self.reason, self.line, self.column = reason, line, column


class JsonDepthError(JsonError):
    """The document may be valid, but it nests deeper than MAX_DEPTH."""


class _Tokens:
    """The current token of a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.kind = self.source = self.previous = ""
        self.start = self.end = 0
        self.line = 1
        self.advance()

    def advance(self) -> None:
        found = _TOKEN.match(self.text, self.end)
        assert found and found.lastgroup
        self.previous, self.kind = self.source, found.lastgroup
        self.line += self.text.count("\n", self.end, found.start(self.kind))
        self.start, self.end = found.span(self.kind)
        self.source = found[self.kind]

    @property
    def column(self) -> int:
        return self.start - self.text.rfind("\n", 0, self.start)

    def error(self, expected: str) -> JsonError:
        if self.kind == "end":
            reason = f"the file ends where {expected} should be" if self.previous else "the file is empty"
        elif self.text.startswith(("//", "/*", "#"), self.start):
            reason = "JSON has no comments"
        elif self.previous == "," and self.source in "]}":
            reason = f"JSON allows no comma before {self.source}"
        elif self.source == '"':
            reason = _string_fault(self.text, self.start)
        elif self.source in "'‘’“”":
            reason = f'JSON strings take straight double quotes ("), not {self.source}'
        else:
            reason = f"expected {expected}, found {self.source[:40]!r}"
        return JsonError(reason, self.line, self.column)


def _string_fault(text: str, start: int) -> str:
    try:
        json.JSONDecoder().raw_decode(text, start)
    except json.JSONDecodeError as error:
        if "escape" in error.msg:
            return "a string holds a backslash that starts no escape; write each backslash twice"
    return "a string is not closed, or holds a raw line break or tab"


def _number(source: str) -> int | float:
    if not source.lstrip("-").isdigit():
        return float(source)
    # int() refuses very long digit strings, and is slow on them.
    return int(source) if len(source) < 400 else float(source)


def _start_value(tokens: _Tokens) -> Node:
    source = tokens.source
    node = Node("null", tokens.line, tokens.start, tokens.end)
    if tokens.kind == "string":
        node.kind, node.value = "string", json.loads(source) if "\\" in source else source[1:-1]
    elif tokens.kind == "number":
        node.kind, node.value = "number", _number(source)
    elif tokens.kind == "boolean":
        node.kind, node.value = "boolean", source == "true"
    elif source in ("{", "["):
        node.kind = "object" if source == "{" else "array"
    elif tokens.kind != "null":
        raise tokens.error("a value")
    tokens.advance()
    return node


def _start_child(tokens: _Tokens, parent: Node) -> Node:
    if parent.children:
        if tokens.source != ",":
            raise tokens.error(f"a comma or {_CLOSERS[parent.kind]}")
        tokens.advance()
    key = None
    if parent.kind == "object":
        if tokens.kind != "string":
            raise tokens.error("a key in double quotes")
        key = _start_value(tokens)
        if tokens.source != ":":
            raise tokens.error("a colon")
        tokens.advance()
    child = _start_value(tokens)
    child.key = key
    return child


def scan_json(text: str) -> Node:
    """The tree of `text`. Raises JsonError, with the line and the cause, if it is not JSON."""
    tokens = _Tokens(text)
    root = _start_value(tokens)
    unclosed = [root] if root.kind in _CLOSERS else []
    while unclosed:
        if tokens.source == _CLOSERS[unclosed[-1].kind]:
            unclosed.pop().end = tokens.end
            tokens.advance()
            continue
        child = _start_child(tokens, unclosed[-1])
        unclosed[-1].children.append(child)
        if child.kind in _CLOSERS:
            unclosed.append(child)
        if len(unclosed) > MAX_DEPTH:
            raise JsonDepthError(f"values nest more than {MAX_DEPTH} deep", tokens.line, tokens.column)
    if tokens.kind != "end":
        raise tokens.error("the end of the file")
    return root
