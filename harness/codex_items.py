"""Translate between a scenario and the items that Codex exchanges with a model."""

import json
from typing import Any
from uuid import uuid4

from .model_server import Item
from .replayed_thread import new_call_id
from .sandbox import Sandbox
from .scenario import Builtin, McpCall, Patch, Shell, ToolCall

# Codex's longest wait. A command that outlives it fires no PostToolUse.
YIELD_MS = 30_000


def function_call(name: str, arguments: dict[str, Any], namespace: str | None = None) -> Item:
    item = {
        "type": "function_call",
        "call_id": new_call_id(),
        "name": name,
        "arguments": json.dumps(arguments),
    }
    return item | {"namespace": namespace} if namespace else item


def idle_call() -> Item:
    """A call to no tool: it fires no hook, and makes Codex send its next request."""
    return function_call("hookrig_idle", {})


def spawn_item(task: str, code_mode: bool, serial: int) -> Item:
    """Code-mode models have the newer agent tool."""
    if code_mode:
        return function_call("spawn_agent", {"message": task, "task_name": f"task_{serial}"}, "collaboration")
    return function_call("spawn_agent", {"message": task}, "multi_agent_v1")


def call_item(call: ToolCall, sandbox: Sandbox) -> Item:
    name, arguments = _name_and_arguments(call, sandbox)
    namespace = call.namespace if isinstance(call, McpCall) else None
    if call.code_mode:
        function = f"{namespace}__{name}" if namespace else name
        script = f"text(await tools[{json.dumps(function)}]({json.dumps(arguments)}))"
        return _custom_call("exec", f'// @exec: {{"yield_time_ms": {YIELD_MS * 2}}}\n{script}')
    return (
        _custom_call(name, arguments)
        if isinstance(call, Patch)
        else function_call(name, arguments, namespace)
    )


def _name_and_arguments(call: ToolCall, sandbox: Sandbox) -> tuple[str, Any]:
    match call:
        case Shell(asks=True):
            # An approved escalation leaves Codex's sandbox, but cannot start in a missing folder.
            nowhere = sandbox.root / f"missing-{uuid4()}"
            escalation = {"sandbox_permissions": "require_escalated", "justification": call.reason}
            return "exec_command", {"cmd": call.command, "workdir": str(nowhere), **escalation}
        case Shell():
            return "exec_command", {"cmd": call.command, "yield_time_ms": YIELD_MS}
        case Patch():
            return "apply_patch", call.text
        case McpCall():
            return call.function, call.arguments
        case Builtin():
            return call.name, call.arguments


def _custom_call(name: str, text: str) -> Item:
    return {"type": "custom_tool_call", "call_id": new_call_id(), "name": name, "input": text}


def item_text(item: Item) -> str:
    """The text of a message or of a tool's output."""
    body = item.get("content") or item.get("output") or ""
    return body if isinstance(body, str) else "\n".join(part["text"] for part in body if "text" in part)


def texts_for_model(items: list[Item]) -> list[str]:
    """What Codex wrote among `items`, leaving out what the model itself said."""
    return [
        item_text(item)
        for item in items
        if item.get("role") in ("user", "developer") or item.get("type", "").endswith("_output")
        if item_text(item)
    ]
