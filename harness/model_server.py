"""A scripted model on loopback. Each request waits until the scenario decides what the model does next."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from queue import SimpleQueue
from typing import Any

Item = dict[str, Any]

_serial = count(1)


@dataclass
class ModelRequest:
    thread_id: str
    is_compaction: bool
    body: Item
    _events: SimpleQueue[Item | None] = field(default_factory=SimpleQueue)

    def think(self) -> str:
        """Stream an empty reasoning item and return its id. Codex announces it after all earlier events."""
        item_id = f"rs_{next(_serial)}"
        item = {"type": "reasoning", "id": item_id, "summary": []}
        self._events.put({"type": "response.output_item.done", "item": item})
        return item_id

    def answer(self, item: Item, tokens: int = 0) -> None:
        usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
        self._events.put({"type": "response.output_item.done", "item": item})
        self._events.put(
            {"type": "response.completed", "response": {"id": f"r{next(_serial)}", "usage": usage}}
        )
        self.hang_up()

    def hang_up(self) -> None:
        self._events.put(None)


def assistant_message(text: str) -> Item:
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


class ModelServer(ThreadingHTTPServer):
    """Serves the model under /v1, and `answer_mcp(server, message)` under /mcp/SERVER."""

    def __init__(
        self, on_request: Callable[[ModelRequest], None], answer_mcp: Callable[[str, Item], Item | None]
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.on_request = on_request
        self.answer_mcp = answer_mcp
        self.requests: list[ModelRequest] = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self) -> None:
        # HTTPServer's version looks the host's name up, which can take seconds on macOS.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def close(self) -> None:
        for request in self.requests:
            request.hang_up()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        # Codex hangs up on an interrupt, and is killed at the end of a scenario.
        with suppress(OSError, json.JSONDecodeError):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.startswith("/mcp/"):
                self._answer_mcp(body)
            else:
                self._stream(body)

    def do_GET(self) -> None:
        self._begin(405 if self.path.startswith("/mcp/") else 404, "text/plain")

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _answer_mcp(self, message: Item) -> None:
        reply = self.server.answer_mcp(self.path.removeprefix("/mcp/"), message)
        self._begin(200 if reply else 202, "application/json")
        if reply:
            self.wfile.write(json.dumps(reply).encode())

    def _stream(self, body: Item) -> None:
        kind = json.loads(self.headers.get("x-codex-turn-metadata", "{}")).get("request_kind")
        request = ModelRequest(self.headers.get("thread-id", ""), kind == "compaction", body)
        self.server.requests.append(request)
        self._begin(200, "text/event-stream")
        self.server.on_request(request)
        while event := request._events.get():
            self.wfile.write(b"data: " + json.dumps(event).encode() + b"\n\n")

    def _begin(self, status: int, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()
