"""One MCP server process, called as Codex calls it."""

import json
import re
import time
from contextlib import suppress
from pathlib import Path

import psutil
from timing import Reply, WrongReply, timed

from hookrig.harness.rpc import RpcProcess

# Seconds. The peer answers nothing, not even a ping, while it indexes a flood.
PATIENCE = 900
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "codex-mcp-client", "version": "0.163.0"},
}


def status_kib(pid, field):
    """0 for a process that has just ended."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text(encoding="utf-8").splitlines():
            if line.startswith(field):
                return int(line.split()[1])
    return 0


class McpSession(RpcProcess):
    """`started` is the `tools/list` reply, timed from the spawn."""

    def __init__(self, name, argv, env, project, thread):
        spawned = time.perf_counter()
        super().__init__(name, argv, env, project)
        self.thread = thread
        self.instructions = self.request("initialize", HELLO).get("instructions", "")
        self.send({"method": "notifications/initialized"})
        tools = self.request("tools/list", {})
        ms = (time.perf_counter() - spawned) * 1000
        self.started = Reply(json.dumps(tools, ensure_ascii=False, separators=(",", ":")), ms)

    def call(self, tool, *, may_fail=False, **arguments):
        params = {"name": tool, "arguments": arguments, "_meta": {"threadId": self.thread}}
        result, ms = timed(self.request, "tools/call", params, PATIENCE)
        text = "\n".join(part["text"] for part in result["content"])
        if result.get("isError") and not may_fail:
            raise WrongReply(f"{tool} failed in {self.name}: {text[:1500]}")
        return Reply(text, ms)

    def shell(self, code, **arguments):
        return self.call("ctx_execute", language="shell", code=code, **arguments)

    def search(self, query, **arguments):
        """The reply without any echo of the query, so that only a real hit can satisfy `expect`."""
        reply = self.call("ctx_search", queries=[query], **arguments)
        return Reply(re.sub(rf"(?m)^\W*{re.escape(query)}\W*$", "", reply.text, count=1), reply.ms)

    def ping(self):
        return Reply("", timed(self.request, "ping", {}, PATIENCE)[1])

    def memory_mib(self, *, peak=False):
        """Resident memory of the server, and of any helper process that it keeps between calls."""
        server = psutil.Process(self._process.pid)
        processes = [server, *server.children(recursive=True)]
        return sum(status_kib(process.pid, "VmHWM" if peak else "VmRSS") for process in processes) / 1024

    def __exit__(self, *exception):
        # A clean exit lets SQLite fold its write-ahead log away before the disk is measured.
        self.close(grace=2)
