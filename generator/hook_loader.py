"""Turn the tree of a hook file into the handlers that Codex loads from it."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import hook_hints as hints
from . import hook_schema as schema
from .codex_config import FEATURE_FLAGS
from .events import EVENTS, Event
from .handlers import Handler
from .hook_fields import Reader, describe, policy_name
from .json_nodes import Node
from .matchers import matcher_error, matches_everything
from .problems import closest, quoted

# The file, "hooks", the event's array, the group, its "hooks" and the handler itself.
_HANDLER_DEPTH = 6
# Rust does not count the four separators that Python also strips.
_NOT_BLANK = str.maketrans("\x1c\x1d\x1e\x1f", "xxxx")


def load_handlers(reader: Reader, root: Node, path: Path) -> list[Handler]:
    table = _toml_events(reader, root) if reader.is_toml else _json_events(reader, root)
    if table is None:
        return []
    events, unknown = reader.fields(table, schema.EVENT_FIELDS, '"hooks"')
    for member in unknown:
        if not (reader.is_toml and member.name == "state"):
            hints.explain_event(reader, member)
    return [
        handler
        for name in schema.EVENT_ORDER
        if name in events
        for index, group in enumerate(events[name].children)
        for handler in _load_group(reader, path, EVENTS[name], index, group)
    ]


def _json_events(reader: Reader, root: Node) -> Node | None:
    found, unknown = reader.fields(root, schema.FILE_FIELDS, "the document")
    hints.explain_top_level_keys(reader, unknown)
    return found.get("hooks")


def _toml_events(reader: Reader, root: Node) -> Node | None:
    hints.explain_stray_tables(reader, root)
    features = root.get("features")
    if features and reader.check_shape(features, schema.Field("features", "object")):
        reader.fields(features, [schema.Field(flag, "boolean") for flag in FEATURE_FLAGS], "features")
    table = root.get("hooks")
    if table is None:
        return None
    if table.kind != "object":
        fix = "Write [[hooks.EVENT]] tables here; the switch for hooks is features.hooks."
        reader.reject("wrong-type", table, f'"hooks" is {describe(table)}, not a table', fix)
        return None
    state = table.get("state")
    if state and reader.check_shape(state, schema.Field("state", "object")):
        for entry in state.children:
            reader.fields(entry, schema.STATE_FIELDS, "this entry of hooks.state")
    return table


def _load_group(reader: Reader, path: Path, event: Event, index: int, group: Node) -> Iterator[Handler]:
    found, unknown = reader.fields(group, schema.GROUP_FIELDS, "this group")
    hints.explain_group_keys(reader, group, unknown)
    matcher, usable = _read_matcher(reader, event, found.get("matcher"))
    for position, node in enumerate(found["hooks"].children if "hooks" in found else ()):
        settings = _read_handler(reader, event, node)
        if settings and usable:
            handler = Handler(
                event.name,
                source=path,
                line=node.line,
                group_index=index,
                handler_index=position,
                matcher=matcher,
                **settings,
            )
            if max(handler.timeout, handler.context_limit or 0) >= 2**63:
                message = "a number in this handler needs 64 bits, and Codex crashes as it loads it"
                reader.report("wrong-type", node, message, "Write a smaller one.", "file")
            keyed = [*node.children, *found.values()]
            reader.key_lines[handler] = {member.name: member.key_line for member in keyed}
            yield handler


def _read_matcher(reader: Reader, event: Event, node: Node | None) -> tuple[str | None, bool]:
    if node is None:
        return None, True
    if event.subject is None:
        if not matches_everything(node.value) and node.value not in (".*", ".+", "^.*$"):
            message = f"Codex ignores the matcher of {event.name}, so these hooks run every time"
            reader.report("ignored-matcher", node, message, "Remove it and filter inside the hook.", "key")
        return None, True
    error = matcher_error(node.value)
    if error:
        message = f"{quoted(node.value)} is not a Rust regex ({error}), so Codex drops this group"
        fix = (
            'Write a regex without look-around or back-references, such as "^mcp__.*", or list names with |.'
        )
        reader.report("invalid-matcher", node, message, fix, "group")
    return node.value, error is None


def _read_handler(reader: Reader, event: Event, node: Node) -> dict[str, Any] | None:
    """The keyword arguments of a Handler, or None for one that Codex does not load."""
    _check_contents(reader, node)
    kind = _read_type(reader, node)
    if kind is None:
        return None
    fields = schema.HANDLER_FIELDS[kind]
    found, unknown = reader.fields(node, fields, "this handler", skip=1)
    if not fields:
        message = f"Codex skips handlers of type {kind}"
        reader.report("unsupported-handler", node, message, "Use a command or mcp_tool handler.", "handler")
        return None
    for member in unknown:
        hints.explain_handler_key(reader, member, kind)
    if "input" in found:
        _check_input(reader, found["input"])
    required = [entry.name for entry in fields if entry.required]
    if not all(name in found for name in required) or _is_skipped(reader, event, found, required):
        return None
    values = {name: value.value for name, value in found.items()}
    return {
        "type": kind,
        "timeout": _timeout(reader, event, found.get("timeout")),
        "command_windows": values.get("commandWindows"),
        "status_message": values.get("statusMessage"),
        "is_async": _is_async(reader, event, found.get("async")),
        "declared_async": values.get("async", False),
        "context_limit": _context_limit(reader, event, kind, found.get("additionalContextLimit")),
        "on_failure": policy_name(found["onFailure"]) if "onFailure" in found else None,
        "input": found["input"].to_python() if "input" in found and found["input"].children else {},
        **{name: values[name] for name in required},
    }


def _check_contents(reader: Reader, handler: Node) -> None:
    """Codex reads all of a handler before it looks at the type, even keys that it then ignores."""
    for node, distance in handler.walk():
        reader.check_text(node.key)
        reader.check_text(node)
        if node.kind in ("object", "array") and _HANDLER_DEPTH + distance > schema.MAX_JSON_DEPTH:
            cause = f"values nest more than {schema.MAX_JSON_DEPTH} deep"
            reader.reject("invalid-json", node, cause, "Flatten this value.")
            return


def _read_type(reader: Reader, node: Node) -> str | None:
    tags = [child for child in node.children if child.name == "type"]
    if node.kind == "array":
        tags = node.children[:1]
    if not tags and node.kind == "object":
        reader.reject(
            "missing-key", node, 'this handler has no "type"', 'Add "type" with the value "command".'
        )
    elif not tags:
        fix = 'Write an object with "type" and "command".'
        reader.reject("wrong-type", node, f"this handler is {describe(node)}, not an object", fix)
    elif len(tags) > 1:
        reader.repeated(tags[1], tags[0])
    elif tags[0].value in schema.HANDLER_FIELDS:
        return str(tags[0].value)
    else:
        meant = closest(str(tags[0].value), ("command", "mcp_tool"))
        fix = f'Write "{meant}".' if meant else 'Write "command" or "mcp_tool".'
        reader.reject("unknown-handler-type", tags[0], f"{describe(tags[0])} is not a handler type", fix)
    return None


def _check_input(reader: Reader, value: Node) -> None:
    """Codex stores the input as TOML, which has no null. Of repeated keys only the last counts."""
    pending = [value]
    while pending:
        node = pending.pop()
        is_object = node.kind == "object"
        pending.extend(
            {child.name: child for child in node.children}.values() if is_object else node.children
        )
        if node.kind == "null" or (
            reader.is_toml and node.kind == "number" and not math.isfinite(node.value)
        ):
            reader.reject("wrong-type", node, f'"input" holds {describe(node)}', "Leave that value out.")


def _blocks(found: dict[str, Node]) -> bool:
    return "onFailure" in found and policy_name(found["onFailure"]) == "block"


def _is_skipped(reader: Reader, event: Event, found: dict[str, Node], required: list[str]) -> bool:
    for name in required:
        if not found[name].value.translate(_NOT_BLANK).strip():
            message = f'"{name}" is empty, so Codex skips this handler'
            reader.report(
                "empty-handler", found[name], message, "Fill it in, or remove the handler.", "handler"
            )
            return True
    if "server" in found and event.name == "SessionEnd":
        message = "Codex skips mcp_tool handlers on SessionEnd"
        reader.report("unsupported-handler", found["server"], message, "Use a command handler.", "handler")
        return True
    in_background = "async" in found and found["async"].value
    if _blocks(found) and (in_background or event.name in schema.UNBLOCKABLE_EVENTS):
        message = f"{'an async' if in_background else f'a {event.name}'} hook cannot block, so Codex skips it"
        reader.report("unsupported-handler", found["onFailure"], message, 'Remove "onFailure".', "handler")
        return True
    return False


def _timeout(reader: Reader, event: Event, node: Node | None) -> int:
    if node is None:
        return event.default_timeout
    seconds: int = min(max(node.value, 1), event.max_timeout or node.value or 1)
    if node.value == 0:
        message = "a timeout of 0 means 1 second to Codex, not no limit"
        reader.report(
            "timeout-changed", node, message, "Write the seconds that the hook may take.", "nothing"
        )
    elif seconds != node.value:
        message = f"Codex stops {event.name} hooks after {seconds} seconds, not {node.value}"
        reader.report("timeout-changed", node, message, f"Write {seconds} or less.", "nothing")
    return seconds


def _is_async(reader: Reader, event: Event, node: Node | None) -> bool:
    if node and node.value and event.name == "SessionEnd":
        message = 'Codex ignores "async" on SessionEnd and waits for the hook'
        reader.report("ignored-key", node, message, "Remove it.", "key")
        return False
    return bool(node and node.value)


def _context_limit(reader: Reader, event: Event, kind: str, node: Node | None) -> int | None:
    if node is None:
        return None
    if event.name not in schema.CONTEXT_EVENTS:
        message = f'Codex ignores "additionalContextLimit": {event.name} hooks cannot add context'
        reader.report("ignored-key", node, message, "Remove it.", "key")
        return None
    most = schema.MAX_MCP_CONTEXT_LIMIT
    if kind == "mcp_tool" and not 0 < node.value <= most:
        message = f'Codex reads this "additionalContextLimit" as {most}, the most for mcp_tool'
        reader.report("ignored-key", node, message, f"Write a number from 1 to {most}.", "nothing")
        return most
    return int(node.value)
