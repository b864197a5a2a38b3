"""MCP servers whose tools return whatever the scenario says."""

from typing import Any

from .scenario import McpCall


class ScriptedMcp:
    def __init__(self) -> None:
        self.tools: dict[str, dict[str, Any]] = {}
        self._result: dict[str, Any] | None = None

    def expect(self, call: McpCall) -> bool:
        """Prepare the answer to `call`. True when its server's list of tools changed."""
        self._result = call.result
        # Codex asks for approval unless a tool is read-only.
        tool = {
            "name": call.tool,
            "inputSchema": {"type": "object"},
            "annotations": {"readOnlyHint": not call.asks},
        }
        tools = self.tools.setdefault(call.server, {})
        changed = tools.get(call.tool) != tool
        tools[call.tool] = tool
        return changed

    def answer(self, server: str, message: dict[str, Any]) -> dict[str, Any] | None:
        if "id" not in message:
            return None
        result = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": server, "version": "1"},
            },
            "tools/list": {"tools": list(self.tools.get(server, {}).values())},
            "tools/call": self._result,
        }.get(message["method"])
        if result is None:
            return {
                "jsonrpc": "2.0",
                "id": message["id"],
                "error": {"code": -32601, "message": "not supported"},
            }
        return {"jsonrpc": "2.0", "id": message["id"], "result": result}
