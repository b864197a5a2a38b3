"""An MCP stdio server for tests. Its `reply` tool does what its arguments say, and `echo` returns them."""

import json
import sys
import time

TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("reply", "echo")]


def call(name, arguments):
    time.sleep(arguments.get("sleep", 0))
    texts = (
        arguments.get("texts", []) if name == "reply" else ["got " + json.dumps(arguments, sort_keys=True)]
    )
    return {
        "content": [{"type": "text", "text": text} for text in texts],
        "isError": arguments.get("error", False),
    }


for line in sys.stdin.buffer:
    message = json.loads(line)
    if message.get("method") == "initialize":
        info = {"name": "echo", "version": "1"}
        reply = {
            "result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
        }
    elif message.get("method") == "tools/list":
        reply = {"result": {"tools": TOOLS}}
    elif message.get("method") == "tools/call":
        reply = {"result": call(message["params"]["name"], message["params"].get("arguments") or {})}
    else:
        reply = {"error": {"code": -32601, "message": "unknown method"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
