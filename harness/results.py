"""What both engines return, in Codex's own words."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .launch import Output

Status = Literal["completed", "failed", "blocked", "stopped"]
Kind = Literal["context", "warning", "feedback", "stop", "error"]


class Entry(NamedTuple):
    """`context` and `feedback` reach the model; `warning`, `stop` and `error` are for the user."""

    kind: Kind
    text: str


@dataclass(frozen=True)
class HookRun:
    """One handler, run for one event."""

    event: str
    command: str
    status: Status
    entries: list[Entry]
    duration_ms: float
    # Codex reports neither of these, so they are None under the Codex engine.
    payload: dict[str, Any] | None = field(default=None, compare=False)
    output: Output | None = field(default=None, compare=False)
