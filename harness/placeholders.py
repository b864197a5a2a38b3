"""Swap the paths, ids and times in a payload for placeholders, and back."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .normalise import UUID, spellings

# A field of one of these names becomes `<name>`, and so does its value wherever else it stands.
NAMED_FIELDS = (
    *("agent_transcript_path", "transcript_path", "workspace_cwd", "cwd"),
    *("session_id", "agent_id", "turn_id", "tool_use_id", "parent_tool_use_id", "request_id", "response_id"),
)
# Fields that differ between two runs of one scenario, and mean nothing to a replayed hook.
_NEUTRAL: dict[str, Any] = {
    "timestamp": "<timestamp>",
    "started_at_ms": 0,
    "completed_at_ms": 0,
    "ordinal": 0,
    "duration": {"secs": 0, "nanos": 0},
    "forked_from_ordinal_exclusive": 0,
    "end_ordinal_exclusive": 0,
    "end_byte_offset": 0,
    "create_time": 0,
    "process_id": "0",
    "agent_nickname": "Agent",
}
_VOLATILE = (
    (UUID, "<uuid>"),
    (re.compile(r"\bcall_[0-9a-f]{24}"), "<tool_use_id>"),
    (re.compile(r"(?<=Wall time: )[\d.]+"), "0"),
    (re.compile(r'(?<="nickname":")[^"]+'), "Agent"),
)
_PLACEHOLDER = re.compile(r"<([a-z_]+)>")


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a JSON value with `change` applied to each string, keys included."""
    if isinstance(value, dict):
        return {change(key): map_strings(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_strings(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def payload_with_placeholders(payload: Mapping[str, Any], folders: Mapping[str, Path]) -> dict[str, Any]:
    """`folders` gives further paths to hide, each under the name of its placeholder."""
    named = {name: f"<{name}>" for name in NAMED_FIELDS if isinstance(payload.get(name), str)}
    return {**_hide(payload, payload, folders), **named}


def record_with_placeholders(record: Any, fields: Mapping[str, Any]) -> Any:
    """A rollout's record, given the values of some of the named fields."""
    return _neutralise(_hide(record, fields, {}))


def _hide(value: Any, fields: Mapping[str, Any], folders: Mapping[str, Path]) -> Any:
    known = {spelling: name for name, folder in folders.items() for spelling in spellings(folder)}
    known |= {fields[name]: name for name in NAMED_FIELDS if isinstance(fields.get(name), str)}
    # A value as short as `/` or `c1` would turn up in text that has nothing to do with it.
    known = {text: name for text, name in known.items() if len(text) > 4}

    def hide(text: str) -> str:
        for original in sorted(known, key=len, reverse=True):
            text = text.replace(original, f"<{known[original]}>")
        for pattern, placeholder in _VOLATILE:
            text = pattern.sub(placeholder, text)
        return text

    return map_strings(value, hide)


def _neutralise(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _NEUTRAL[key] if key in _NEUTRAL else _neutralise(inner) for key, inner in value.items()}
    return [_neutralise(inner) for inner in value] if isinstance(value, list) else value


def fill_placeholders(template: Any, values: Mapping[str, str]) -> Any:
    def fill(text: str) -> str:
        # Most strings have no placeholder, and every step fills hundreds.
        return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text) if "<" in text else text

    return map_strings(template, fill)
