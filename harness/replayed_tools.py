"""What each kind of tool call looks like to hooks under replay, and what comes of it."""

import json
from dataclasses import dataclass
from typing import Any

from ..generator.events import Version
from ..generator.handlers import BYTES_PER_TOKEN
from ..hooks.mcp_names import mcp_tool_name
from .errors import HarnessError
from .mcp_client import McpServers, result_text
from .patches import PatchError, apply_patch, summary
from .payloads import payload_template
from .replayed_thread import ReplayedThread
from .sandbox import Sandbox
from .scenario import Builtin, McpCall, Patch, Shell, ToolCall

MCP_TIMEOUT = 300
# Codex cuts the middle out of longer output: a command's before hooks see it, an MCP tool's after.
SHELL_OUTPUT_BYTES = 40_000
MCP_OUTPUT_BYTES = 48_000


@dataclass(frozen=True)
class Outcome:
    # What the model reads.
    text: str
    # PostToolUse's `tool_response`. None when Codex fires no PostToolUse.
    response: Any = None


def variant_of(call: ToolCall) -> str:
    """The end of the name of the recorded payloads that fit `call`."""
    kind = {Patch: "patch", McpCall: "mcp"}.get(type(call), "shell")
    return f"code-mode-{kind}" if call.code_mode and not call.asks else kind


def tool_fields(call: ToolCall) -> dict[str, Any]:
    match call:
        case Shell():
            return {"tool_name": "Bash", "tool_input": {"command": call.command}}
        case Patch():
            return {"tool_name": "apply_patch", "tool_input": {"command": call.text}}
        case McpCall():
            return {"tool_name": mcp_tool_name(call.server, call.tool), "tool_input": call.arguments}
        case Builtin():
            return {"tool_name": call.name, "tool_input": call.arguments}


def rewritten_input(call: ToolCall, updated: Any) -> dict[str, Any]:
    """The call's input after a hook's `updatedInput`. Raises ValueError where the call then fails."""
    if not isinstance(updated, dict):
        raise ValueError("a hook's updatedInput is not an object")
    if isinstance(call, McpCall | Builtin):
        return updated
    if not isinstance(updated.get("command"), str):
        raise ValueError("a hook's updatedInput has no `command` string")
    return {"command": updated["command"]}


def _without_middle(text: str, limit: int) -> str:
    data = text.encode()
    if len(data) <= limit:
        return text
    head, tail = (part.decode(errors="ignore") for part in (data[: limit // 2], data[-limit // 2 :]))
    return f"{head}…{_tokens(len(data) - limit)} tokens truncated…{tail}"


def _tokens(size: int) -> int:
    return -(-size // BYTES_PER_TOKEN)


def _shell_response(output: str) -> str:
    if (size := len(output.encode(errors="replace"))) <= SHELL_OUTPUT_BYTES:
        return output
    lines = output.removesuffix("\n").count("\n") + 1
    warning = f"Warning: truncated output (original token count: {_tokens(size)})"
    return f"{warning}\nTotal output lines: {lines}\n\n{_without_middle(output, SHELL_OUTPUT_BYTES)}"


def _mcp_text(result: dict[str, Any], code_mode: bool) -> str:
    """What the model reads of an MCP result. Structured content hides the text, except from a script."""
    if not code_mode and (structured := result.get("structuredContent")) is not None:
        return json.dumps(structured, ensure_ascii=False, separators=(",", ":"))
    return result_text(result)


@dataclass(frozen=True)
class Tools:
    sandbox: Sandbox
    version: Version
    servers: McpServers

    def perform(self, call: ToolCall, tool_input: Any, call_id: str, thread: ReplayedThread) -> Outcome:
        """Carry out `call` with its final input, which a hook may have rewritten."""
        if isinstance(call, Builtin):
            if missing := [name for name in call.required if not tool_input.get(name)]:
                return Outcome(f"the call has no `{missing[0]}`")
            return Outcome(str(call.output), call.output)
        if isinstance(call, McpCall):
            return self._mcp(call, tool_input, call_id, thread)
        command = tool_input["command"]
        if isinstance(call, Patch):
            return self._patch(command, call_id, thread)
        thread.log_item(
            "CommandExecution",
            id=call_id,
            command=["/bin/bash", "-c", command],
            cwd=self.sandbox.cwd.as_uri(),
            parsed_cmd=[{"type": "unknown", "cmd": command}],
            status="failed" if call.exit_code else "completed",
            aggregated_output=call.output,
            exit_code=call.exit_code,
        )
        response = _shell_response(call.output)
        return Outcome(response, response)

    def _patch(self, text: str, call_id: str, thread: ReplayedThread) -> Outcome:
        try:
            changes = apply_patch(text, self.sandbox)
        except PatchError as error:
            return Outcome(f"the patch was not applied: {error}")
        recorded = payload_template("post-tool-use-patch", self.version)["tool_response"]
        response = recorded.removesuffix("A notes.txt\n") + summary(changes)
        described = {
            str(change.path): {"type": change.action, "content": change.content or ""}
            | ({"move_path": str(change.moved_to)} if change.moved_to else {})
            for change in changes
        }
        thread.log_item(
            "FileChange", id=call_id, changes=described, stdout=response.partition("Output:\n")[2]
        )
        return Outcome(response, response)

    def _mcp(self, call: McpCall, arguments: Any, call_id: str, thread: ReplayedThread) -> Outcome:
        meta = {"threadId": thread.id, "sessionId": thread.session_id, "callId": call_id}
        try:
            result = call.result or self.servers.call(call.server, call.tool, arguments, meta, MCP_TIMEOUT)
        except HarnessError as error:
            return Outcome(str(error))
        failed = bool(result.get("isError"))
        thread.log_item(
            "McpToolCall",
            id=call_id,
            server=call.server,
            tool=call.tool,
            arguments=arguments,
            status="failed" if failed else "completed",
            result=result,
        )
        text = _without_middle(_mcp_text(result, call.code_mode), MCP_OUTPUT_BYTES)
        return Outcome(text, None if failed else result)
