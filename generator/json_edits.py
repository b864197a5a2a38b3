"""Add, replace and remove values of a JSON text in its own style, and keep every other byte."""

import json
import re
from collections.abc import Collection
from typing import Any

from .json_nodes import Node
from .text_edits import Splice, line_ending, removal_from_list

_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r"\n([ \t]*)\S")


def appending(text: str, parent: Node, value: Any, key: str | None = None) -> Splice:
    """Put `value` last in an array, or under `key` last in an object."""
    label = "" if key is None else f"{json.dumps(key)}: "
    if parent.children:
        lead = text[parent.start + 1 : _start(parent.children[0])]
        end = parent.children[-1].end
        if "\n" not in lead:
            return Splice(end, end, f", {label}{_render(text, value, None)}")
        indent = lead.rpartition("\n")[2]
        return Splice(end, end, f",{line_ending(text)}{indent}{label}{_render(text, value, indent)}")
    inside = (parent.start + 1, parent.end - 1)
    if _is_one_line(text):
        return Splice(*inside, label + _render(text, value, None))
    outer = _indent_at(text, parent.start)
    inner, newline = outer + _indent_step(text), line_ending(text)
    return Splice(*inside, f"{newline}{inner}{label}{_render(text, value, inner)}{newline}{outer}")


def replacing(text: str, node: Node, value: Any) -> Splice:
    indent = _indent_at(text, node.start) if "\n" in text[node.start : node.end] else None
    return Splice(node.start, node.end, _render(text, value, indent))


def removing(text: str, parent: Node, leaving: Collection[int]) -> list[Splice]:
    """Take out the children of `parent` that have these numbers."""
    if leaving and len(leaving) == len(parent.children):
        return [Splice(parent.start + 1, parent.end - 1, "")]
    spans = [(_start(child), child.end) for child in parent.children]
    return list(removal_from_list(text, (parent.start, parent.end), spans, leaving))


def _start(node: Node) -> int:
    return (node.key or node).start


def _is_one_line(text: str) -> bool:
    # A file with no hooks yet, such as {"hooks": {}}, shows no taste for one long line.
    return "\n" not in text.strip() and '"type"' in text


def _indent_at(text: str, position: int) -> str:
    found = _INDENT.match(text, text.rfind("\n", 0, position) + 1)
    return found[0] if found else ""


def _indent_step(text: str) -> str:
    found = _FIRST_INDENT.search(text)
    return (found[1] if found else "") or "  "


def _render(text: str, value: Any, indent: str | None) -> str:
    """On one line when `indent` is None."""
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    rendered = json.dumps(value, ensure_ascii=False, indent=_indent_step(text))
    return rendered.replace("\n", line_ending(text) + indent)
