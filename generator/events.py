"""The hook events of each supported Codex version."""

import re
from dataclasses import dataclass

Version = tuple[int, ...]

PINNED_VERSION: Version = (0, 163, 0)
NEWEST_VERSION: Version = (0, 177, 4)


@dataclass(frozen=True)
class Event:
    name: str
    # The payload field that a matcher is tested against; None where Codex ignores the matcher.
    subject: str | None = None
    # Every value that the subject takes, where the set is closed.
    subject_values: tuple[str, ...] = ()
    default_timeout: int = 600
    max_timeout: int | None = None
    since: Version = PINNED_VERSION

    @property
    def snake_name(self) -> str:
        """The spelling in trust keys and hashes."""
        return re.sub(r"(?<!^)(?=[A-Z])", "_", self.name).lower()


EVENTS = {
    event.name: event
    for event in (
        Event("SessionStart", "source", ("startup", "resume", "clear", "compact", "fork")),
        Event("UserPromptSubmit"),
        Event("PreToolUse", "tool_name"),
        Event("PermissionRequest", "tool_name"),
        Event("PostToolUse", "tool_name"),
        Event("PreCompact", "trigger", ("auto", "manual")),
        Event("PostCompact", "trigger", ("auto", "manual")),
        Event("SubagentStart", "agent_type"),
        Event("SubagentStop", "agent_type"),
        Event("Stop"),
        Event("Interrupt", default_timeout=1, max_timeout=3),
        Event("SessionEnd", "reason", ("other",), default_timeout=1, max_timeout=3),
        Event("PreModelRequest", since=NEWEST_VERSION),
        Event("PostModelRequest", since=NEWEST_VERSION),
    )
}


def parse_version(text: str) -> Version:
    """The version in text such as `0.163.0` or `codex-cli 0.177.4`."""
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", text)
    if not found:
        raise ValueError(f"{text!r} is not a Codex version; write one like {format_version(PINNED_VERSION)}")
    return tuple(map(int, found.groups()))


def format_version(version: Version) -> str:
    return ".".join(map(str, version))
