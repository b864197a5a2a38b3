"""A JSON-RPC client for a child process that speaks one JSON object per line."""

import itertools
import json
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from .errors import HarnessError
from .processes import kill_tree

Message = dict[str, Any]


class RpcTimeout(HarnessError):
    pass


class RpcProcess:
    """`on_message` gets each notification and request of the child, then None when it has gone."""

    def __init__(
        self,
        name: str,
        argv: Sequence[str | Path],
        env: Mapping[str, str],
        cwd: Path,
        on_message: Callable[[Message | None], None] = lambda message: None,
    ) -> None:
        self.name = name
        self._on_message = on_message
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Message]] = {}
        self._gone = False
        self._writing = threading.Lock()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (open until close())
        try:
            self._process = subprocess.Popen(
                argv, env=env, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr
            )
        except OSError as error:
            self._stderr.close()
            raise HarnessError(f"{name} could not be started: {error}") from error
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def request(self, method: str, params: Message, timeout: float = 60) -> Any:
        request_id = next(self._ids)
        future = self._waiting[request_id] = Future()
        self.send({"id": request_id, "method": method, "params": params})
        try:
            reply = {} if self._gone else future.result(timeout)
        except TimeoutError:
            raise RpcTimeout(f"{self.name} did not answer {method} within {timeout:g} s") from None
        finally:
            del self._waiting[request_id]
        if not reply:
            raise HarnessError(f"{self.name} ended before it answered {method}: {self.last_words()}")
        if (error := reply.get("error")) is not None:
            reason = error.get("message") if isinstance(error, dict) else error
            raise HarnessError(f"{self.name} refused {method}: {reason}")
        if "result" not in reply:
            raise HarnessError(f"{self.name} answered {method} with neither a result nor an error")
        return reply["result"]

    def send(self, message: Message) -> None:
        assert self._process.stdin
        # The reader reports a child that has gone, with its last words.
        with self._writing, suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._process.stdin.flush()

    def last_words(self) -> str:
        self._stderr.seek(0)
        return self._stderr.read()[-2000:].decode(errors="replace").strip()

    def close(self, grace: float = 0) -> None:
        """Give the child `grace` seconds to leave at the end of its input, then kill what is left."""
        assert self._process.stdin
        if grace:
            with suppress(OSError):
                self._process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace)
        if self._process.poll() is None:
            kill_tree(self._process.pid)
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        self._reader.join(1)
        self._stderr.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                # Stray log lines on stdout are no reason to stop listening.
                with suppress(ValueError, RecursionError):
                    self._deliver(json.loads(line))
        self._gone = True
        for future in list(self._waiting.values()):
            if not future.done():
                future.set_result({})
        self._on_message(None)

    def _deliver(self, message: object) -> None:
        if not isinstance(message, dict):
            return
        if "method" in message:
            self._on_message(message)
        # Only a whole number can be one of our ids. `true` would pass for 1.
        elif type(message.get("id")) is int:
            future = self._waiting.get(message["id"])
            if future and not future.done():
                future.set_result(message)
