"""The keys of a hook file and the values that each takes, per Codex version.

Order counts: Codex also reads an array in place of any of these objects, by position.
"""

from dataclasses import dataclass
from typing import Literal

from .events import EVENTS, NEWEST_VERSION, PINNED_VERSION, Version

Shape = Literal["string", "boolean", "count", "array", "object", "struct", "policy"]


@dataclass(frozen=True)
class Field:
    name: str
    shape: Shape
    nullable: bool = False
    required: bool = False
    alias: str | None = None
    since: Version = PINNED_VERSION


# The order in which Codex lists and starts handlers.
EVENT_ORDER = (
    "PreModelRequest",
    "PostModelRequest",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "Interrupt",
)
CONTEXT_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
UNBLOCKABLE_EVENTS = ("SessionEnd", "PreModelRequest", "PostModelRequest")
FAILURE_POLICIES = ("continue", "block")
MAX_MCP_CONTEXT_LIMIT = 10_000
# Codex's JSON reader gives up on a value that it needs and that lies deeper than this.
MAX_JSON_DEPTH = 127

FILE_FIELDS = (Field("description", "string", nullable=True), Field("hooks", "struct"))
EVENT_FIELDS = tuple(Field(name, "array", since=EVENTS[name].since) for name in EVENT_ORDER)
GROUP_FIELDS = (Field("matcher", "string", nullable=True), Field("hooks", "array"))
STATE_FIELDS = (Field("enabled", "boolean"), Field("trusted_hash", "string"))

_TIMEOUT = Field("timeout", "count", nullable=True)
_STATUS = Field("statusMessage", "string", nullable=True)
_ON_FAILURE = Field("onFailure", "policy", nullable=True, since=NEWEST_VERSION)

HANDLER_FIELDS = {
    "command": (
        Field("command", "string", required=True),
        Field("commandWindows", "string", nullable=True, alias="command_windows"),
        _TIMEOUT,
        Field("async", "boolean"),
        _STATUS,
        _ON_FAILURE,
        Field("additionalContextLimit", "count", nullable=True),
    ),
    "mcp_tool": (
        Field("server", "string", required=True),
        Field("tool", "string", required=True),
        Field("input", "object"),
        _TIMEOUT,
        _STATUS,
        _ON_FAILURE,
        Field("additionalContextLimit", "count", nullable=True, since=NEWEST_VERSION),
    ),
    "prompt": (),
    "agent": (),
}
