"""One hook handler as Codex sees it after loading a file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..hooks.replies import CONTEXT_LIMIT_BYTES

BYTES_PER_TOKEN = 4
DEFAULT_CONTEXT_LIMIT = CONTEXT_LIMIT_BYTES // BYTES_PER_TOKEN


@dataclass(frozen=True)
class Handler:
    event: str
    type: Literal["command", "mcp_tool"]
    source: Path
    line: int
    # Position among the event's groups and within the group, as trust keys count it.
    group_index: int
    handler_index: int
    # None when it is absent or when the event ignores it.
    matcher: str | None
    # In seconds, after Codex's defaults and caps.
    timeout: int
    command: str = ""
    command_windows: str | None = None
    status_message: str | None = None
    is_async: bool = False
    # `async` as written. SessionEnd runs such a handler in the foreground, yet hashes the flag.
    declared_async: bool = False
    context_limit: int | None = None
    # `onFailure` as written, in versions that read it.
    on_failure: str | None = None
    server: str = ""
    tool: str = ""
    input: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def blocks_on_failure(self) -> bool:
        return self.on_failure == "block"

    @property
    def context_bytes(self) -> int | None:
        """The size above which Codex cuts this handler's context; None when it never does."""
        tokens = DEFAULT_CONTEXT_LIMIT if self.context_limit is None else self.context_limit
        return tokens * BYTES_PER_TOKEN or None

    @property
    def label(self) -> str:
        """What this handler runs, for a person to read."""
        return self.command if self.type == "command" else f"mcp_tool {self.server}/{self.tool}"
