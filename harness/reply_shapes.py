"""The fields that Codex accepts in each event's reply, and the check of a reply against them."""

import json
import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from ..generator.events import EVENTS
from ..generator.json_nodes import JsonError, scan_json

MAX_DEPTH = 127
_SURROGATE = re.compile("[\ud800-\udfff]")


class ShapeError(ValueError):
    """Why Codex cannot read a reply."""


@dataclass(frozen=True)
class Shape:
    """An object. A field is a type, a tuple of the strings it may be, another Shape, or `object` for any."""

    fields: dict[str, Any]
    required: tuple[str, ...] = ()


_UNIVERSAL = {"continue": bool, "stopReason": str, "suppressOutput": bool, "systemMessage": str}
_BLOCK = {"decision": ("block",), "reason": str}
_CONTEXT = {"additionalContext": str}
_PERMISSION = Shape(
    {
        "behavior": ("allow", "deny"),
        "updatedInput": object,
        "updatedPermissions": object,
        "message": str,
        "interrupt": bool,
    },
    required=("behavior",),
)


def reply_shape(event: str) -> Shape:
    # Any event's name passes here, not only the right one.
    names = tuple(
        name for name in EVENTS if name not in ("SessionEnd", "PreModelRequest", "PostModelRequest")
    )

    def specific(**fields: Any) -> dict[str, Shape]:
        return {"hookSpecificOutput": Shape({"hookEventName": names, **fields}, required=("hookEventName",))}

    match event:
        case "SessionStart" | "SubagentStart":
            return Shape(_UNIVERSAL | specific(**_CONTEXT))
        case "UserPromptSubmit":
            return Shape(_UNIVERSAL | _BLOCK | specific(**_CONTEXT))
        case "PreToolUse":
            own = specific(
                permissionDecision=("allow", "deny", "ask"),
                permissionDecisionReason=str,
                updatedInput=object,
                **_CONTEXT,
            )
            return Shape(_UNIVERSAL | _BLOCK | {"decision": ("approve", "block")} | own)
        case "PermissionRequest":
            return Shape(_UNIVERSAL | specific(decision=_PERMISSION))
        case "PostToolUse":
            return Shape(_UNIVERSAL | _BLOCK | specific(**_CONTEXT, updatedMCPToolOutput=object))
        case "Stop" | "SubagentStop":
            return Shape(_UNIVERSAL | _BLOCK)
        case "Interrupt":
            return Shape({"systemMessage": str})
    return Shape(dict(_UNIVERSAL))


def read_reply(text: str, shape: Shape) -> dict[str, Any]:
    """The reply in `text`, without its null fields. Raises ShapeError where Codex would reject it."""
    try:
        root = scan_json(text)
    except JsonError as error:
        reason = error.reason.replace("the file", "the reply")
        raise ShapeError(f"stdout is not valid JSON, at line {error.line}: {reason}") from None
    if root.kind != "object":
        raise ShapeError("the reply is JSON but not an object")
    for node, distance in root.walk():
        if node.kind in ("object", "array") and distance >= MAX_DEPTH:
            raise ShapeError(f"the reply is nested more than {MAX_DEPTH} levels deep")
        if _SURROGATE.search(f"{node.name}{node.value}"):
            raise ShapeError("the reply holds half of a surrogate pair, as when an emoji is cut in two")
    return _read_object(root.to_python(), shape, "")


def _read_object(value: object, shape: Shape, path: str) -> dict[str, Any]:
    # Codex's parser also takes an object's fields by position.
    if isinstance(value, list) and len(value) <= len(shape.fields):
        value = dict(zip(shape.fields, value, strict=False))
    if not isinstance(value, dict):
        raise ShapeError(f"`{path.rstrip('.')}` must be an object")
    for name in value:
        if name not in shape.fields:
            raise ShapeError(f"`{path}{name}` is not a field of this event's reply{_hint(name, shape)}")
    for name in shape.required:
        if value.get(name) is None:
            raise ShapeError(f"`{path}{name}` is missing")
    return {
        name: _read_field(inner, shape.fields[name], path + name)
        for name, inner in value.items()
        if inner is not None or shape.fields[name] is bool
    }


def _read_field(value: object, kind: Any, path: str) -> object:
    if isinstance(kind, Shape):
        return _read_object(value, kind, path + ".")
    if isinstance(kind, tuple):
        # Codex's parser also takes {"name": null} for a name.
        if isinstance(value, dict) and list(value.values()) == [None]:
            value = next(iter(value))
        if value not in kind:
            expected = " or ".join(f'"{name}"' for name in kind) if len(kind) < 4 else "the event's name"
            raise ShapeError(f"`{path}` must be {expected}, not {json.dumps(value)[:60]}")
    elif not isinstance(value, kind):
        expected = "true or false" if kind is bool else "a string"
        raise ShapeError(f"`{path}` must be {expected}, not {json.dumps(value)[:60]}")
    return value


def _hint(name: str, shape: Shape) -> str:
    specific = shape.fields.get("hookSpecificOutput")
    if specific and name in specific.fields:
        return "; it belongs inside `hookSpecificOutput`"
    if "hookEventName" in shape.fields and name in _UNIVERSAL:
        return "; it belongs at the top level"
    if close := get_close_matches(name, shape.fields, n=1, cutoff=0.8):
        return f"; did you mean `{close[0]}`?"
    return f"; the fields are {', '.join(shape.fields)}"
