"""Codex's trust records: `[hooks.state."FILE:EVENT:GROUP:HANDLER"]` in the user's config.toml."""

import hashlib
import json
import os
from typing import Any, Literal, NamedTuple

from .codex_config import table
from .events import EVENTS
from .handlers import DEFAULT_CONTEXT_LIMIT, Handler

STATE = ("hooks", "state")

TrustStatus = Literal["trusted", "untrusted", "modified"]


class Position(NamedTuple):
    """Where a handler stands in its file. Trust is recorded for the position, not for the handler."""

    event: str
    group: int
    handler: int

    def key(self, source: str) -> str:
        return f"{source}:{EVENTS[self.event].snake_name}:{self.group}:{self.handler}"


def key_source(key: str) -> str:
    """The file that a record's key names."""
    return key.rsplit(":", 3)[0]


def trust_key(handler: Handler, source: str | None = None) -> str:
    """`source` replaces the handler's file, which must otherwise be spelt as Codex spells it."""
    position = Position(handler.event, handler.group_index, handler.handler_index)
    return position.key(source or str(handler.source))


def effective_command(handler: Handler) -> str:
    """The command that Codex runs and hashes on this system."""
    if os.name == "nt" and handler.command_windows is not None:
        return handler.command_windows
    return handler.command


def hashed_fields(handler: Handler) -> dict[str, Any]:
    """The handler's keys that count for trust, as a hooks.json spells them."""
    fields: dict[str, Any] = {"type": handler.type, "timeout": handler.timeout}
    if handler.type == "command":
        fields |= {"command": effective_command(handler), "async": handler.declared_async}
        if handler.context_limit not in (None, DEFAULT_CONTEXT_LIMIT):
            fields["additionalContextLimit"] = handler.context_limit
    else:
        fields |= {"server": handler.server, "tool": handler.tool, "input": handler.input}
    if handler.status_message is not None:
        fields["statusMessage"] = handler.status_message
    if handler.on_failure:
        fields["onFailure"] = handler.on_failure
    return fields


def trust_hash(handler: Handler) -> str:
    """The hash that Codex records. For numbers in an mcp_tool's input, only Codex's own is reliable."""
    event = EVENTS[handler.event].snake_name
    identity: dict[str, Any] = {"event_name": event, "hooks": [hashed_fields(handler)]}
    if handler.matcher is not None:
        identity["matcher"] = handler.matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def trust_record(config: dict[str, Any], key: str) -> dict[str, Any]:
    return table(config, *STATE, key)


def trust_status(record: dict[str, Any], current_hash: str) -> TrustStatus:
    if "trusted_hash" not in record:
        return "untrusted"
    return "trusted" if record["trusted_hash"] == current_hash else "modified"


def is_enabled(record: dict[str, Any]) -> bool:
    return record.get("enabled") is not False
