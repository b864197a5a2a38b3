"""What a scenario asks of an engine, and what the engine answers."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ..generator.events import Version
from ..hooks.mcp_names import identifier, mcp_namespace
from .results import Step

Source = Literal["startup", "resume", "clear", "fork"]
Trigger = Literal["auto", "manual"]
# Whether Codex runs every hook, or only those that the sandbox's config.toml trusts.
Trust = Literal["bypass", "config"]


@dataclass(frozen=True, kw_only=True)
class Call:
    # Whether the model makes the call from a script, as most of Codex's models do.
    code_mode: bool = False
    # Whether the call needs the user's approval, which fires PermissionRequest.
    asks: bool = False


@dataclass(frozen=True)
class Shell(Call):
    command: str
    output: str = ""
    exit_code: int = 0
    reason: str = ""


@dataclass(frozen=True)
class Patch(Call):
    text: str


@dataclass(frozen=True)
class McpCall(Call):
    server: str
    tool: str
    arguments: dict[str, Any]
    # None calls the server of that name in config.toml.
    result: dict[str, Any] | None

    @property
    def namespace(self) -> str:
        return mcp_namespace(self.server)

    @property
    def function(self) -> str:
        return identifier(self.tool)


@dataclass(frozen=True)
class Builtin(Call):
    name: str
    arguments: dict[str, Any]
    output: Any = ""
    # The arguments without which the tool fails.
    required: tuple[str, ...] = ()


ToolCall = Shell | Patch | McpCall | Builtin


class Engine(Protocol):
    """The caller keeps the order: a thread before a prompt, and an open turn before the model acts."""

    version: Version

    def open_thread(self, source: Source, origin: str | None, ephemeral: bool) -> str: ...
    def prompt(self, thread: str, text: str, asks: bool) -> Step: ...
    def call(self, thread: str, call: ToolCall) -> Step: ...
    def spawn(self, thread: str, task: str, code_mode: bool) -> tuple[Step, str | None]: ...
    def compact(self, thread: str, trigger: Trigger, summary: str) -> Step: ...
    def stop(self, thread: str, message: str) -> Step: ...
    def interrupt(self, thread: str) -> Step: ...
    def end(self, thread: str) -> Step: ...
    def release(self, thread: str) -> None: ...
    def close(self) -> None: ...
