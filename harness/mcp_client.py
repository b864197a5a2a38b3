"""Talk to MCP stdio servers as Codex does, for tool calls and for `mcp_tool` handlers."""

import json
import re
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..generator.handlers import Handler
from .errors import HarnessError
from .launch import Output
from .rpc import RpcProcess, RpcTimeout
from .sandbox import WINDOWS, Sandbox

# Codex hands a server these variables and no others, unless its table names more.
PASSED_VARIABLES = ("HOME", "PATH", "SHELL", "USER", "LOGNAME", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ")
PLACEHOLDER = re.compile(r"\$\{([^{}]+)\}")


@dataclass(frozen=True)
class ServerCommand:
    argv: list[str]
    env: dict[str, str]
    cwd: Path


def server_commands(tables: Mapping[str, Any], sandbox: Sandbox) -> dict[str, ServerCommand]:
    """How Codex would start each stdio server among the `mcp_servers` tables of a config.toml."""
    commands = {}
    for name, table in tables.items():
        if isinstance(table, dict) and "command" in table and table.get("enabled", True):
            passed = [*PASSED_VARIABLES, *table.get("env_vars", ())]
            env = {
                key: value
                for key, value in sandbox.env.items()
                if key in passed or (WINDOWS and key != "CODEX_HOME")
            }
            argv = [table["command"], *table.get("args", ())]
            commands[name] = ServerCommand(
                argv, env | table.get("env", {}), sandbox.cwd / table.get("cwd", "")
            )
    return commands


class McpServers:
    """Starts each server at its first call. `commands` gives the servers that exist at that moment."""

    def __init__(self, commands: Callable[[], Mapping[str, ServerCommand]] = dict) -> None:
        self.commands = commands
        self._running: dict[str, RpcProcess] = {}
        self._starting = threading.Lock()

    def call(self, server: str, tool: str, arguments: Any, meta: dict[str, Any], timeout: float) -> Any:
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        result = self._connection(server).request("tools/call", params, timeout)
        if not _is_tool_result(result):
            raise HarnessError(
                f"the MCP server {server} answered {tool} with something that is no tool result"
            )
        return result

    def run_hook(self, handler: Handler, payload: dict[str, Any]) -> Output:
        """An `mcp_tool` handler's result, in the form of a command's."""
        started = time.perf_counter()
        meta = {"threadId": payload.get("agent_id", payload.get("session_id"))}
        try:
            arguments = _fill(handler.input, payload)
            result = self.call(handler.server, handler.tool, arguments, meta, handler.timeout)
        except RpcTimeout:
            return Output(timed_out=True, duration_ms=handler.timeout * 1000)
        except HarnessError as error:
            return Output(error=str(error))
        duration_ms = (time.perf_counter() - started) * 1000
        if result.get("isError"):
            return Output(error=f"the tool reported an error: {result_text(result)}", duration_ms=duration_ms)
        return Output(0, result_text(result), duration_ms=duration_ms)

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].close()

    def _connection(self, name: str) -> RpcProcess:
        with self._starting:
            if name not in self._running:
                if not (command := self.commands().get(name)):
                    raise HarnessError(f"no stdio MCP server called {name!r} is configured")
                server = RpcProcess(f"the MCP server {name}", command.argv, command.env, command.cwd)
                self._running[name] = server
                shake_hands(server)
            return self._running[name]


def shake_hands(server: RpcProcess) -> None:
    """Begin an MCP session in the protocol version that Codex asks for."""
    client = {"name": "hookrig", "version": "1"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    server.request("initialize", params, 30)
    server.send({"method": "notifications/initialized"})


def _is_tool_result(result: object) -> bool:
    parts = result.get("content", []) if isinstance(result, dict) else None
    return isinstance(parts, list) and all(
        isinstance(part, dict) and isinstance(part.get("text", ""), str) for part in parts
    )


def result_text(result: dict[str, Any]) -> str:
    return "\n".join(part.get("text", "") for part in result.get("content", ()) if part.get("type") == "text")


def _fill(template: Any, payload: dict[str, Any]) -> Any:
    """`template` with each `${dotted.path}` replaced. One that fills a whole string keeps its JSON type."""
    if isinstance(template, dict):
        return {key: _fill(value, payload) for key, value in template.items()}
    if isinstance(template, list):
        return [_fill(value, payload) for value in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return _look_up(whole[1], payload)
    return PLACEHOLDER.sub(lambda found: _as_text(_look_up(found[1], payload)), template)


def _look_up(path: str, payload: dict[str, Any]) -> Any:
    value: Any = payload
    for key in path.split("."):
        if not isinstance(value, dict) or key not in value:
            raise HarnessError(f"the handler's input names ${{{path}}}, which this payload does not have")
        value = value[key]
    return value


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
