"""MCP over stdio: one JSON-RPC message a line, and a thread for each tool call."""

import codecs
import contextlib
import gc
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from . import VERSION, catalog
from .identity import Identity
from .patterns import compile_waiting
from .tool import Call, Cancelled
from .workers import Workers

# 2025-03-26 alone requires JSON-RPC batches, so a client that asks for it is offered the one before.
PROTOCOL_VERSIONS = ("2025-11-25", "2025-06-18", "2024-11-05")
MAX_MESSAGE_BYTES = 64 << 20
PROGRESS_SECONDS = 0.2
# A script that pipes in its requests still gets the replies to quick ones.
LAST_REPLIES_SECONDS = 0.4
SHUTDOWN_SECONDS = 1.5
WARM_UP_SECONDS = 0.03

PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602

Json = dict[str, Any]
RequestId = int | str

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class ProtocolError(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.code = code
        self.message = message


class Server:
    def __init__(self, output: BinaryIO, identity: Identity) -> None:
        self._output = output
        self._identity = identity
        self._writing = threading.Lock()
        self._running: dict[RequestId, threading.Event] = {}
        self._workers = Workers()

    def receive(self, line: bytes) -> None:
        """Answer one line at once, or start the call that will."""
        request_id = None
        try:
            message = _parse(line)
            request_id = _as_id(message.get("id"))
            self._dispatch(message, request_id)
        except ProtocolError as error:
            self._send({"id": request_id, "error": {"code": error.code, "message": error.message}})

    def await_calls(self, seconds: float) -> None:
        self._workers.wait(seconds)

    def shut_down(self) -> None:
        """Cancel every call, and give each a moment to remove what it made."""
        for cancelled in list(self._running.values()):
            cancelled.set()
        self.await_calls(SHUTDOWN_SECONDS)

    def _dispatch(self, message: Json, request_id: RequestId | None) -> None:
        method, params = message.get("method"), message.get("params")
        if method is None and ("result" in message or "error" in message):
            return
        if not isinstance(method, str):
            raise ProtocolError(INVALID_REQUEST, "`method` must be a string")
        if "id" not in message:
            if method == "notifications/cancelled" and isinstance(params, dict):
                self._cancel(_as_id(params.get("requestId")))
        elif request_id is None:
            raise ProtocolError(INVALID_REQUEST, "`id` must be a string or an integer")
        elif method == "tools/call":
            self._start_call(request_id, _as_object(params, "params"))
        else:
            self._send({"id": request_id, "result": _answer(method, params, self._identity.folder)})
            if method == "tools/list":
                threading.Timer(WARM_UP_SECONDS, self._warm_up).start()

    def _warm_up(self) -> None:
        # A call that came at once would have to share the interpreter with it.
        if not self._running:
            catalog.warm_up()

    def _cancel(self, request_id: RequestId | None) -> None:
        if request_id is not None and (cancelled := self._running.get(request_id)):
            cancelled.set()

    def _start_call(self, request_id: RequestId, params: Json) -> None:
        name = params.get("name")
        if not isinstance(name, str) or name not in catalog.TOOLS:
            known = ", ".join(catalog.TOOLS)
            raise ProtocolError(
                INVALID_PARAMS, f"There is no tool {str(name)[:80]!r}. The tools are {known}."
            )
        if request_id in self._running:
            raise ProtocolError(INVALID_REQUEST, "`id` belongs to a call that is still running")
        arguments, meta = (_as_object(params.get(key), key) for key in ("arguments", "_meta"))
        cancelled = self._running[request_id] = threading.Event()
        self._workers.start(partial(self._call, request_id, name, arguments, meta, cancelled))

    def _call(
        self, request_id: RequestId, name: str, arguments: Json, meta: Json, cancelled: threading.Event
    ) -> None:
        def identify() -> Call:
            project, thread = self._identity.of(meta)
            reporter = self._reporter(_as_id(meta.get("progressToken")))
            return Call(project, thread, reporter, cancelled, chores.callback)

        with contextlib.ExitStack() as chores:
            try:
                text, failed = catalog.call_tool(name, arguments, identify)
            except Cancelled:
                return
            finally:
                del self._running[request_id]
            # Text alone, because Codex shows the model structuredContent in place of it.
            result = {"content": [{"type": "text", "text": text}], "isError": failed}
            self._send({"id": request_id, "result": result})
        compile_waiting(lambda: not self._running)

    def _reporter(self, token: RequestId | None) -> Callable[[float, float | None, str], None]:
        last_time, last_done = 0.0, -1.0

        def report(done: float, total: float | None, message: str) -> None:
            nonlocal last_time, last_done
            if token is None or done <= last_done or time.monotonic() < last_time + PROGRESS_SECONDS:
                return
            last_time, last_done = time.monotonic(), done
            params = {"progressToken": token, "progress": done, "message": message}
            self._send(
                {"method": "notifications/progress", "params": params | ({"total": total} if total else {})}
            )

        return report

    def _send(self, message: Json) -> None:
        text = _encode({"jsonrpc": "2.0", **message})
        # A client that has stopped reading is about to close stdin, which ends the loop.
        with self._writing, contextlib.suppress(OSError):
            self._output.write(text.encode(errors="replace") + b"\n")
            self._output.flush()


def _parse(line: bytes) -> Json:
    if len(line) > MAX_MESSAGE_BYTES:
        advice = "Put the text in a file and pass its path."
        raise ProtocolError(INVALID_REQUEST, f"The message is over {MAX_MESSAGE_BYTES >> 20} MiB. {advice}")
    try:
        message = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
    except (ValueError, RecursionError) as error:
        raise ProtocolError(PARSE_ERROR, f"The line is not JSON in UTF-8: {error}") from None
    if not isinstance(message, dict):
        raise ProtocolError(INVALID_REQUEST, "A message must be one JSON object; batches are not supported")
    return message


def _as_id(value: object) -> RequestId | None:
    return value if isinstance(value, int | str) and not isinstance(value, bool) else None


def _as_object(value: object, name: str) -> Json:
    if value is not None and not isinstance(value, dict):
        raise ProtocolError(INVALID_PARAMS, f"`{name}` must be an object")
    return value or {}


def _answer(method: str, params: object, folder: Path) -> Json:
    match method:
        case "initialize":
            wanted = _as_object(params, "params").get("protocolVersion")
            known_to_client = (version for version in PROTOCOL_VERSIONS if version <= str(wanted))
            return {
                "protocolVersion": next(known_to_client, PROTOCOL_VERSIONS[0]),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "context-mode", "version": VERSION},
                "instructions": catalog.INSTRUCTIONS,
            }
        case "ping":
            return {}
        case "tools/list":
            return {"tools": catalog.describe_tools(folder)}
        # Codex's own resource tools ask every server, whatever it has declared.
        case "resources/list":
            return {"resources": []}
        case "resources/templates/list":
            return {"resourceTemplates": []}
        case "prompts/list":
            return {"prompts": []}
    raise ProtocolError(UNKNOWN_METHOD, f"There is no method {method[:80]!r}")


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    while line := stream.readline(MAX_MESSAGE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(1 << 20)
        if not line.isspace():
            yield line


def serve(project: str | None) -> NoReturn:
    """Speak MCP on stdin and stdout until stdin ends or a signal arrives."""
    server = Server(open(os.dup(1), "wb"), Identity(project))  # noqa: SIM115
    # Whatever a library prints must not land in the stream of messages.
    os.dup2(2, 1)
    # All that exists by now stays, so no collection needs to look at it again.
    gc.freeze()
    gc.set_threshold(20_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Both may come at once, so a signal can also interrupt the shutdown. The keepers need no help.
    with contextlib.suppress(KeyboardInterrupt):
        with contextlib.suppress(KeyboardInterrupt):
            for line in _lines(sys.stdin.buffer):
                server.receive(line)
            server.await_calls(LAST_REPLIES_SECONDS)
        server.shut_down()
    os._exit(0)
