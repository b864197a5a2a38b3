"""Run a scenario in the real Codex, over app-server, with a scripted model."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from urllib.parse import quote, unquote

from ..generator.matchers import matcher_selects
from .app_server import list_hooks, start_app_server
from .codex_binary import codex_version
from .codex_confinement import (
    COMPACTION_TOKENS,
    confining_settings,
    remove_exec_rules,
    remove_remote_servers,
    require_confinement,
)
from .codex_items import call_item, idle_call, item_text, spawn_item, texts_for_model
from .errors import HarnessError
from .model_server import Item, ModelRequest, ModelServer, assistant_message
from .results import Entry, HookRun, Step
from .rpc import Message
from .sandbox import Sandbox
from .sandbox_config import config_folders, set_config
from .scenario import McpCall, Patch, Shell, Source, ToolCall, Trigger, Trust
from .scripted_mcp import ScriptedMcp

LATE_REPORT_SECONDS = 2


@dataclass
class _Thread:
    # Each hook's command, by its place in Codex's listing.
    labels: dict[int, str] = field(default_factory=dict)
    runs: list[Message] = field(default_factory=list)
    request: ModelRequest | None = None
    # The reasoning item whose announcement shows that nothing before `request` is still on its way.
    marker: str | None = None
    seen: list[Item] = field(default_factory=list)
    turn: str = ""
    busy: bool = False
    # The places of the SessionEnd hooks that Codex will run. Its announcements can be lost like its reports.
    ending_hooks: list[int] = field(default_factory=list)
    ephemeral: bool = False
    archived: bool = False


class CodexEngine:
    def __init__(
        self, sandbox: Sandbox, binary: Path, code_mode: bool, trust: Trust, deadline: Callable[[], float]
    ) -> None:
        self.version = codex_version(binary)
        self._sandbox = sandbox
        self._binary = binary
        self._trust = trust
        self._deadline = deadline
        self._events: SimpleQueue[ModelRequest | Message | None] = SimpleQueue()
        self._threads: dict[str, _Thread] = {}
        self._spawned: list[str] = []
        self._summary = ""
        self._mcp = ScriptedMcp()
        self._mcp_revision = 0
        self._model = ModelServer(
            self._events.put, lambda path, message: self._mcp.answer(unquote(path.split("/")[0]), message)
        )
        try:
            remove_remote_servers(sandbox, self._model.url)
            settings = confining_settings(self._model.url, code_mode)
            self._server = start_app_server(binary, sandbox.env, sandbox.cwd, settings, self._events.put)
        except BaseException:
            self._model.close()
            raise

    def open_thread(self, source: Source, origin: str | None, ephemeral: bool) -> str:
        remove_exec_rules(self._sandbox)
        remove_remote_servers(self._sandbox, self._model.url)
        if len(config_folders(self._sandbox)) > 1:
            set_config(self._sandbox, "projects", str(self._sandbox.project), "trust_level", value="trusted")
        params: Message = {
            "cwd": str(self._sandbox.cwd),
            "sandbox": "workspace-write",
            "config": {"bypass_hook_trust": self._trust == "bypass"},
        }
        if origin and self._threads[origin].archived:
            self._request("thread/unarchive", threadId=origin)
            self._threads[origin].archived = False
        if source == "resume":
            reply = self._request("thread/resume", threadId=origin, **params)
        elif source == "fork":
            reply = self._request("thread/fork", threadId=origin, **params)
        else:
            reply = self._request("thread/start", ephemeral=ephemeral, sessionStartSource=source, **params)
        hooks = list_hooks(self._server, self._sandbox.cwd)["hooks"]
        labels = {
            hook["displayOrder"]: hook.get("command") or f"mcp_tool {hook.get('server')}/{hook.get('tool')}"
            for hook in hooks
        }
        thread: str = reply["thread"]["id"]
        seen = self._threads[origin].seen if origin else []
        ending_hooks = [hook["displayOrder"] for hook in hooks if self._runs_at_the_end(hook)]
        self._threads[thread] = _Thread(labels, seen=seen, ephemeral=ephemeral, ending_hooks=ending_hooks)
        return thread

    def prompt(self, thread: str, text: str, asks: bool) -> Step:
        self._threads[thread].busy = True
        policy = "on-request" if asks else "never"
        reply = self._request(
            "turn/start", threadId=thread, input=[{"type": "text", "text": text}], approvalPolicy=policy
        )
        self._threads[thread].turn = reply["turn"]["id"]
        return self._settle(thread)

    def call(self, thread: str, call: ToolCall) -> Step:
        if isinstance(call, Shell | Patch):
            require_confinement(self._binary, self._server, self._sandbox)
        earlier = []
        if isinstance(call, McpCall) and call.result is not None and self._mcp.expect(call):
            earlier = self._connect_scripted_server(thread, call.server)
        step = self._act(thread, call_item(call, self._sandbox))
        step.model_input[:0] = earlier
        return step

    def spawn(self, thread: str, task: str, code_mode: bool) -> tuple[Step, str | None]:
        step = self._act(thread, spawn_item(task, code_mode, len(self._threads)))
        if not self._spawned:
            return step, None
        child = self._spawned.pop()
        self._threads.setdefault(child, _Thread(busy=True)).labels = self._threads[thread].labels
        inner = self._settle(child)
        inner.runs[:0], inner.tool_output = step.runs, step.tool_output
        return inner, child

    def compact(self, thread: str, trigger: Trigger, summary: str) -> Step:
        self._summary = summary
        self._threads[thread].seen = []
        if trigger == "auto":
            step = self._act(thread, idle_call(), tokens=COMPACTION_TOKENS + 1)
            step.tool_output = None
            return step
        self._threads[thread].busy = True
        self._request("thread/compact/start", threadId=thread)
        return self._settle(thread)

    def stop(self, thread: str, message: str) -> Step:
        step = self._act(thread, assistant_message(message))
        # A subagent's report arrives when it will, and gives the model one more say before Stop.
        while step.turn_open and not any(run.status == "blocked" for run in step.runs):
            step = self._act(thread, assistant_message(message))
        return step

    def interrupt(self, thread: str) -> Step:
        state = self._threads[thread]
        state.busy, state.request = True, None
        self._request("turn/interrupt", threadId=thread, turnId=state.turn)
        return self._settle(thread)

    def end(self, thread: str) -> Step:
        state = self._threads[thread]
        if state.ephemeral:
            raise HarnessError("Codex cannot end an ephemeral thread on request; use the replay engine")
        self._request("thread/archive", threadId=thread)
        self._wait(lambda: state.archived)
        # The reports race with the closing of the thread: they can come after it, or never.
        with suppress(HarnessError):
            self._wait(lambda: len(state.runs) >= len(state.ending_hooks), LATE_REPORT_SECONDS)
        reported = {run["displayOrder"] for run in state.runs}
        step = self._settle(thread)
        lost = [state.labels[place] for place in state.ending_hooks if place not in reported]
        step.runs += [HookRun("SessionEnd", command, "unreported", [], 0) for command in lost]
        return step

    def release(self, thread: str) -> None:
        # Hundreds of loaded threads would run Codex out of file descriptors.
        if not self._threads[thread].ephemeral:
            with suppress(HarnessError):
                self._request("thread/archive", threadId=thread)

    def close(self) -> None:
        self._server.close()
        self._model.close()

    def _runs_at_the_end(self, hook: Message) -> bool:
        is_trusted = self._trust == "bypass" or hook["trustStatus"] in ("trusted", "managed")
        is_selected = hook["eventName"] == "sessionEnd" and matcher_selects(hook.get("matcher"), "other")
        return is_selected and is_trusted and bool(hook["enabled"])

    def _request(self, method: str, **params: object) -> Message:
        reply: Message = self._server.request(method, params, self._deadline())
        return reply

    def _connect_scripted_server(self, thread: str, name: str) -> list[str]:
        """This takes a request of its own. Returns what else reached the model in it."""
        # Codex lists a server's tools again only when its address changes.
        self._mcp_revision += 1
        url = f"{self._model.url}/mcp/{quote(name, safe='')}/{self._mcp_revision}"
        set_config(self._sandbox, "mcp_servers", name, value={"url": url, "required": True})
        remove_remote_servers(self._sandbox, self._model.url)
        self._request("config/mcpServer/reload")
        step = self._act(thread, idle_call())
        return [text for text in step.model_input if text != step.tool_output]

    def _act(self, thread: str, item: Item, tokens: int = 0) -> Step:
        state = self._threads[thread]
        assert state.request, "the model acts only in an open turn"
        state.request.answer(item, tokens)
        state.busy, state.request = True, None
        return self._settle(thread, item.get("call_id"))

    def _settle(self, thread: str, call_id: str | None = None) -> Step:
        """Wait until the model is asked again or the turn ends, and report what happened on the way."""
        state = self._threads[thread]
        self._wait(lambda: not state.busy)
        step = Step([_hook_run(run, state.labels) for run in state.runs], turn_open=state.request is not None)
        state.runs = []
        if state.request:
            items = state.request.body["input"]
            known = {json.dumps(item) for item in state.seen}
            new = [item for item in items if json.dumps(item) not in known]
            state.seen, step.model_input = items, texts_for_model(new)
            outputs = [
                item for item in new if call_id and item.get("call_id") == call_id and "output" in item
            ]
            step.tool_output = item_text(outputs[0]) if outputs else None
        return step

    def _wait(self, done: Callable[[], bool], seconds: float | None = None) -> None:
        give_up = time.monotonic() + (seconds or self._deadline())
        while not done():
            try:
                event = self._events.get(timeout=max(0, give_up - time.monotonic()))
            except Empty:
                raise HarnessError(
                    f"Codex did not finish the step within {self._deadline():g} s; "
                    "give slow hooks a timeout, or raise the deadline"
                ) from None
            if event is None:
                raise HarnessError(f"Codex ended unexpectedly: {self._server.last_words()}")
            if isinstance(event, ModelRequest):
                self._on_request(event)
            else:
                self._on_message(event)

    def _on_request(self, request: ModelRequest) -> None:
        if request.is_compaction:
            request.answer(assistant_message(self._summary))
            return
        state = self._threads.setdefault(request.thread_id, _Thread(busy=True))
        state.request, state.marker = request, request.think()

    def _on_message(self, message: Message) -> None:
        params = message.get("params") or {}
        if "id" in message:
            # Nobody is here to approve anything.
            self._server.send({"id": message["id"], "result": {"decision": "decline", "action": "decline"}})
            return
        if not params.get("threadId"):
            return
        state = self._threads.setdefault(params["threadId"], _Thread(busy=True))
        match message["method"]:
            case "hook/completed":
                state.runs.append(params["run"])
            case "item/completed" if params["item"].get("id") == state.marker:
                state.busy = False
            case "item/completed" if params["item"].get("tool") == "spawnAgent":
                self._spawned += params["item"].get("receiverThreadIds", ())
            case "item/completed" if params["item"].get("kind") == "started":
                self._spawned.append(params["item"]["agentThreadId"])
            case "thread/archived":
                state.archived = True
            case "turn/completed":
                state.busy, state.request = False, None
                if error := params["turn"].get("error"):
                    raise HarnessError(f"the turn failed in Codex: {error.get('message')}")


def _hook_run(run: Message, labels: dict[int, str]) -> HookRun:
    event = run["eventName"][0].upper() + run["eventName"][1:]
    entries = [Entry(entry["kind"], entry["text"]) for entry in run["entries"]]
    return HookRun(event, labels.get(run["displayOrder"], ""), run["status"], entries, run["durationMs"] or 0)
