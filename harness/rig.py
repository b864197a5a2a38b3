"""Drive hooks through a thread, one step at a time, on either engine."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from ..generator.events import PINNED_VERSION, Version
from ..generator.handlers import Handler
from .codex_binary import find_codex
from .codex_files import is_codex_file
from .errors import HarnessError, LostReport
from .launch import shell_argv
from .loading import load_hooks
from .normalise import normalise
from .replay_engine import ReplayEngine
from .results import HookRun, Result, Step
from .sandbox import Sandbox
from .sandbox_config import merged_table, set_config
from .scenario import Builtin, Engine, McpCall, Patch, Shell, Source, ToolCall, Trigger, Trust

EngineName = Literal["replay", "codex"]
_Given = TypeVar("_Given")

DEFAULT_PROMPT = "Go on."
DEFAULT_MESSAGE = "Done."
MAX_IMPLIED_STOPS = 10


@dataclass
class _Thread:
    id: str
    turn_open: bool = False
    asks: bool = False


class Rig:
    """Each step returns the hook runs that it caused. Steps that must come before it are implied."""

    def __init__(
        self,
        sandbox: Sandbox,
        engine: EngineName = "replay",
        *,
        codex: str | Path | None = None,
        codex_version: Version = PINNED_VERSION,
        code_mode: bool = False,
        trust: Trust = "bypass",
        budget_ms: float | None = None,
        deadline: float = 120,
        argv: Callable[[Handler], Sequence[str]] = shell_argv,
        root: Path = Path(),
    ) -> None:
        if engine not in ("replay", "codex"):
            raise HarnessError(f"there is no engine called {engine!r}; choose replay or codex")
        if trust not in ("bypass", "config"):
            raise HarnessError(f"{trust!r} is not a kind of trust; choose bypass or config")
        self.sandbox = sandbox
        self.engine = engine
        self.codex = codex
        self.codex_version = codex_version
        self.code_mode = code_mode
        self.trust = trust
        self.budget_ms = budget_ms
        self.deadline = deadline
        self.argv = argv
        # Where a relative path is looked for when the current folder lacks it.
        self.root = root
        # Every run so far, those of implied steps included.
        self.history: list[HookRun] = []
        self._started: Engine | None = None
        # The current thread, followed by the subagents that are at work below it.
        self._threads: list[_Thread] = []
        self._ended: list[str] = []
        self._copies: set[Path] = set()

    def load(self, hooks: str | Path | Mapping[str, Any]) -> Self:
        """Put a hooks.json, config.toml, project, Codex home or plugin into the sandbox, or a document.

        The next step starts a new thread, because a thread keeps the hooks that it started with.
        """
        self.abandon()
        load_hooks(self._located(hooks), self.sandbox, self.codex_version, self._copies)
        return self

    def serve(self, name: str, argv: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Self:
        """Register a real MCP stdio server, for `mcp()` and `mcp_tool` handlers, before the first step."""
        server = {
            "command": str(argv[0]),
            "args": [str(argument) for argument in argv[1:]],
            "env": dict(env or {}),
            "env_vars": ["CODEX_HOME"],
            "required": True,
            "default_tools_approval_mode": "approve",
        }
        set_config(self.sandbox, "mcp_servers", name, value=server)
        return self

    @property
    def thread_id(self) -> str:
        """The id of the thread, or of the subagent, that takes the next step."""
        return self._thread().id

    def start(
        self,
        source: Source | Literal["compact"] = "startup",
        *,
        prompt: str | None = None,
        thread: str | None = None,
        ephemeral: bool = False,
    ) -> Result:
        """Begin a thread. SessionStart fires with the first prompt, whose runs count only when it is given.

        `resume` and `fork` go on from `thread`, by default the latest.
        """
        if source == "compact":
            return self.compact().only("SessionStart")
        if source not in ("startup", "resume", "clear", "fork"):
            raise HarnessError(f"{source!r} is not a source; choose startup, resume, clear, compact or fork")
        origin = self._origin(thread, source == "resume") if source in ("resume", "fork") else None
        self._finish_turn()
        self._threads = [_Thread(self._engine.open_thread(source, origin, ephemeral))]
        return self.prompt(DEFAULT_PROMPT).only("SessionStart") if prompt is None else self.prompt(prompt)

    def prompt(self, text: str) -> Result:
        """The user sends a prompt. The first one of a thread also fires SessionStart."""
        return self._prompt(text, asks=False)

    def shell(self, command: str, *, output: str = "", exit_code: int = 0) -> Result:
        """The model runs a command. Codex really runs it; replay takes `output` and `exit_code` instead."""
        return self.call(Shell(command, output, exit_code, code_mode=self.code_mode))

    def patch(self, text: str) -> Result:
        """The model applies a patch, from `*** Begin Patch` to `*** End Patch`, to the sandbox's project."""
        return self.call(Patch(text, code_mode=self.code_mode))

    def mcp(
        self,
        server: str,
        tool: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        result: str | dict[str, Any] | None = None,
    ) -> Result:
        """The model calls an MCP tool: of a registered server, or of a stand-in that returns `result`."""
        is_real = "command" in merged_table(self.sandbox, "mcp_servers").get(server, {})
        if is_real and result is not None:
            raise HarnessError(f"{server} is a real server, which gives its own result; leave `result` out")
        if not is_real and not isinstance(result, dict):
            result = {"content": [{"type": "text", "text": "ok" if result is None else result}]}
        assert not isinstance(result, str)
        if result is not None and not isinstance(result.get("content"), list):
            raise HarnessError("an MCP result has a `content` list; give a whole result, or its text alone")
        return self.call(McpCall(server, tool, dict(arguments or {}), result, code_mode=self.code_mode))

    def tool(self, name: str, arguments: Mapping[str, Any], *, output: Any = "") -> Result:
        """The model calls another built-in tool, such as `view_image`. Replay answers with `output`."""
        if re.search("exec|shell|patch", name):
            raise HarnessError(f"{name} runs commands or edits files; use shell() or patch()")
        return self.call(Builtin(name, dict(arguments), output, code_mode=self.code_mode))

    def permission(self, command: str, *, reason: str = "It needs the network.") -> Result:
        """The model asks to run a command outside Codex's sandbox. It never runs, even when approved."""
        return self.call(Shell(command, reason=reason, asks=True, code_mode=self.code_mode))

    def call(self, call: ToolCall) -> Result:
        """The step behind `shell`, `patch`, `mcp`, `tool` and `permission`."""
        thread = self._open_turn(call.asks)
        return self._take(lambda: self._engine.call(thread.id, call))

    def subagent(self, task: str) -> Result:
        """The model spawns a subagent, which takes the following steps until its `stop()`."""
        thread = self._open_turn()

        def spawn() -> Step:
            step, child = self._engine.spawn(thread.id, task, self.code_mode)
            if child:
                self._threads.append(_Thread(child))
            return step

        return self._take(spawn)

    def compact(self, trigger: Trigger = "auto", *, summary: str = "Work is under way.") -> Result:
        """Codex compacts: `auto` within a turn, `manual` between turns (SessionStart then waits)."""
        if trigger not in ("auto", "manual"):
            raise HarnessError(f"{trigger!r} is not a trigger; choose auto or manual")
        thread = self._open_turn() if trigger == "auto" else self._thread_with_history()
        return self._take(lambda: self._engine.compact(thread.id, trigger, summary))

    def stop(self, message: str = DEFAULT_MESSAGE) -> Result:
        """The model ends its turn. When a hook blocks that, the turn stays open for another `stop()`."""
        thread = self._threads[-1] if self._threads and self._threads[-1].turn_open else self._open_turn()
        return self._take(lambda: self._engine.stop(thread.id, message))

    def interrupt(self) -> Result:
        """The user interrupts the turn."""
        thread = self._open_turn()
        return self._take(lambda: self._engine.interrupt(thread.id))

    def end(self) -> Result:
        """The user closes the thread."""
        thread = self._thread_with_history()
        self._ended.append(self._threads.pop().id)
        result = self._take(lambda: self._engine.end(thread.id), moves_turn=False)
        if any(run.status == "unreported" for run in result.runs):
            raise LostReport("Codex closed the thread before it reported its SessionEnd hooks; run it again")
        return result

    def send(self, payload: str | Path | Mapping[str, Any] | bytes, *, event: str | None = None) -> Result:
        """Feed hooks one payload: a recorded one by name, a file, a document, or raw bytes for `event`."""
        engine = self._engine
        if not isinstance(engine, ReplayEngine):
            raise HarnessError("the real Codex writes its own payloads; mark this test engine='replay'")
        return self._take(lambda: engine.send(self._located(payload), event), moves_turn=False)

    def abandon(self) -> None:
        """Leave the current thread wherever it stands. The next step starts a new one."""
        while self._threads:
            self._engine.release(self._threads.pop().id)

    def close(self) -> None:
        if self._started:
            self._started.close()
        self._started = None
        self._threads.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _engine(self) -> Engine:
        # Started late, so that a test can still change the sandbox and the settings.
        if not self._started:
            if self.engine == "codex":
                from .codex_engine import CodexEngine

                binary = find_codex(self.codex)
                self._started = CodexEngine(
                    self.sandbox, binary, self.code_mode, self.trust, lambda: self.deadline
                )
            else:
                self._started = ReplayEngine(self.sandbox, self.codex_version, self.code_mode, self.argv)
        return self._started

    def _located(self, given: _Given) -> _Given | Path:
        if isinstance(given, str | Path) and not os.path.exists(given) and os.path.exists(self.root / given):
            return self.root / given
        return given

    def _thread(self) -> _Thread:
        if not self._threads:
            self._threads.append(_Thread(self._engine.open_thread("startup", None, False)))
        return self._threads[-1]

    def _thread_with_history(self) -> _Thread:
        if not self._threads:
            self._open_turn()
        self._finish_turn()
        return self._thread()

    def _origin(self, thread: str | None, must_be_closed: bool) -> str:
        """The thread to resume or fork. Codex resumes only a thread that is not open."""
        if not thread:
            thread = self._ended[-1] if self._ended and not self._threads else self._thread_with_history().id
        if must_be_closed and thread in self._ended:
            self._ended.remove(thread)
        elif must_be_closed:
            self._finish_turn()
            self._take(lambda: self._engine.end(thread), moves_turn=False)
        return thread

    def _prompt(self, text: str, asks: bool) -> Result:
        self._finish_turn()
        thread = self._thread()
        thread.asks = asks
        return self._take(lambda: self._engine.prompt(thread.id, text, asks))

    def _open_turn(self, asks: bool = False) -> _Thread:
        # In a turn that may ask, an approving hook could let a later call out of Codex's sandbox.
        if not (self._thread().turn_open and self._thread().asks == asks):
            result = self._prompt(DEFAULT_PROMPT, asks)
            if not self._thread().turn_open:
                raise HarnessError(f"a hook ended the turn; call prompt() first\n{result}")
        return self._thread()

    def _finish_turn(self) -> None:
        stops = 0
        while self._threads and self._threads[-1].turn_open:
            if (stops := stops + 1) > MAX_IMPLIED_STOPS:
                raise HarnessError(
                    f"a Stop hook blocked {MAX_IMPLIED_STOPS} times running; check stop_hook_active in it"
                )
            self.stop()

    def _take(self, act: Callable[[], Step], moves_turn: bool = True) -> Result:
        __tracebackhide__ = True
        before = self.sandbox.file_states()
        step = act()
        if moves_turn:
            self._threads[-1].turn_open = step.turn_open
            if len(self._threads) > 1 and not step.turn_open:
                self._threads.pop()
        self.history += step.runs + step.background
        written = [
            normalise(str(path), self.sandbox)
            for path in self.sandbox.written_since(before)
            if not is_codex_file(path, self.sandbox)
        ]
        for run in step.runs:
            if self.budget_ms is not None and run.duration_ms > self.budget_ms:
                raise AssertionError(f"a hook missed its budget of {self.budget_ms:g} ms\n{run.describe()}")
        return Result(step, written, self.sandbox)
