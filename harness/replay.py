"""Feed one payload to the handlers that match it, as Codex would."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from ..generator.events import PINNED_VERSION, Version
from ..generator.handlers import Handler
from .codex_binary import path_for_hooks
from .contract import Verdict, judge
from .launch import Output, launch, shell_argv
from .mcp_client import McpServers
from .payloads import Payload, encode_payload
from .results import HookRun
from .sandbox import Sandbox


class Replayed(NamedTuple):
    handler: Handler
    run: HookRun
    verdict: Verdict
    finished_at: float


@dataclass
class Replayer:
    """Runs handlers in a sandbox. `argv` may wrap the command, or launch it another way."""

    sandbox: Sandbox
    version: Version = PINNED_VERSION
    argv: Callable[[Handler], Sequence[str]] = shell_argv
    servers: McpServers = field(default_factory=McpServers)

    def run(self, handler: Handler, payload: Payload, stdin: bytes | None = None) -> Replayed:
        """Run `handler` whether or not it matches. `stdin` replaces the encoded payload."""
        output = self._output(handler, payload, encode_payload(payload) if stdin is None else stdin)
        verdict = judge(handler, output, self.version)
        run = HookRun(
            handler.event, handler.label, verdict.status, verdict.entries, output.duration_ms, payload, output
        )
        return Replayed(handler, run, verdict, time.perf_counter())

    def run_together(
        self, handlers: Sequence[Handler], payload: Payload, stdin: bytes | None = None
    ) -> list[Replayed]:
        """Run `handlers` at once, as Codex does for one event. The results keep their order."""
        if len(handlers) < 2:
            return [self.run(handler, payload, stdin) for handler in handlers]
        with ThreadPoolExecutor(len(handlers)) as pool:
            return list(pool.map(lambda handler: self.run(handler, payload, stdin), handlers))

    def _output(self, handler: Handler, payload: Payload, stdin: bytes) -> Output:
        if handler.type == "mcp_tool":
            return self.servers.run_hook(handler, payload)
        env = self.sandbox.env | {"PATH": path_for_hooks(self.sandbox.env)}
        return launch(self.argv(handler), stdin, self.sandbox.cwd, env, handler.timeout)
