"""Run a scenario without Codex: fire the events that Codex would, in its order, from recorded payloads."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..generator.events import EVENTS, Version
from ..generator.handlers import Handler
from ..generator.matchers import handler_matches
from .contract import context_for_model
from .errors import HarnessError
from .mcp_client import McpServers, server_commands
from .payloads import Payload, find_template, payload_names, payload_template
from .processes import kill_leftovers, left_children
from .replay import Replayed, Replayer
from .replayed_thread import ReplayedThread, fill_payload, new_call_id, new_id
from .replayed_tools import Tools, rewritten_input, tool_fields, variant_of
from .results import Step
from .sandbox import Sandbox
from .sandbox_config import active_handlers, merged_table
from .scenario import Builtin, Shell, Source, ToolCall, Trigger


@dataclass
class _State:
    thread: ReplayedThread
    # A thread keeps the hooks that it started with.
    handlers: list[Handler]
    # The SessionStart sources that wait for the next turn.
    starts: list[str] = field(default_factory=list)
    # What the model has yet to be sent.
    unsent: list[str] = field(default_factory=list)
    # The context of async handlers, which the next request does not wait for.
    late: list[str] = field(default_factory=list)
    # The summary of a compaction that a hook stopped. Codex tries again before each later turn.
    overdue: str | None = None
    asks: bool = False
    stop_was_blocked: bool = False


class ReplayEngine:
    def __init__(
        self, sandbox: Sandbox, version: Version, code_mode: bool, argv: Callable[[Handler], Sequence[str]]
    ) -> None:
        self.version = version
        recorded = "pre-tool-use-code-mode-shell" if code_mode else "pre-tool-use-shell"
        self._model = payload_template(recorded, version)["model"]
        self._sandbox = sandbox
        self._servers = McpServers(lambda: server_commands(merged_table(sandbox, "mcp_servers"), sandbox))
        self._replayer = Replayer(sandbox, version, argv, self._servers)
        self._tools = Tools(sandbox, version, self._servers)
        self._states: dict[str, _State] = {}
        self._step = Step()
        self._process_groups: list[int] = []

    def open_thread(self, source: Source, origin: str | None, ephemeral: bool) -> str:
        # Each of Codex's threads has MCP servers of its own.
        self._servers.close()
        earlier = self._states[origin].thread if origin else None
        if earlier and source == "resume":
            thread = earlier
        else:
            thread = ReplayedThread(self._sandbox, self.version, ephemeral, origin=earlier)
        self._states[thread.id] = _State(thread, active_handlers(self._sandbox, self.version), [source])
        return thread.id

    def prompt(self, thread: str, text: str, asks: bool) -> Step:
        state = self._states[thread]
        state.thread.turn_id, state.asks, state.stop_was_blocked = new_id(), asks, False
        if state.overdue is not None and not self._compact(state, "auto", state.overdue):
            self._submit(state, text)
            return self._abort(state)
        return self._finish(state, self._start_session(state) and self._submit(state, text))

    def call(self, thread: str, call: ToolCall) -> Step:
        state = self._answered(thread)
        self._use_tool(state, call)
        return self._finish(state, turn_open=True)

    def spawn(self, thread: str, task: str, code_mode: bool) -> tuple[Step, str | None]:
        state = self._answered(thread)
        if state.thread.parent and not code_mode:
            self._tell(state, "a subagent has no tool with which to spawn another")
            return self._finish(state, turn_open=True), None
        spawned = ReplayedThread(self._sandbox, self.version, not state.thread.rollout, parent=state.thread)
        variant = "code-mode-spawn-agent" if code_mode else "spawn-agent"
        recorded = payload_template(f"post-tool-use-{variant}", self.version)
        arguments = recorded["tool_input"] | {"message": task}
        reply = recorded["tool_response"].replace("<uuid>", spawned.id)
        call = Builtin(recorded["tool_name"], arguments, reply, required=tuple(arguments))
        if not (used := self._use_tool(state, call)):
            return self._finish(state, turn_open=True), None
        self._fire(state, "pre-model-request")
        child = self._states[spawned.id] = _State(spawned, state.handlers)
        goes_on = not _halts(self._fire(child, "subagent-start"))
        # The newer agent tool hands over its task without a prompt.
        goes_on = goes_on and (code_mode or self._submit(child, used["message"]))
        return self._finish(child, goes_on), spawned.id

    def compact(self, thread: str, trigger: Trigger, summary: str) -> Step:
        state = self._answered(thread) if trigger == "auto" else self._states[thread]
        if not self._compact(state, trigger, summary):
            return self._abort(state)
        return self._finish(state, trigger == "auto" and self._start_session(state))

    def stop(self, thread: str, message: str) -> Step:
        state = self._answered(thread)
        state.thread.log_message("assistant", message)
        replayed = self._fire(
            state,
            "subagent-stop" if state.thread.parent else "stop",
            stop_hook_active=state.stop_was_blocked,
            last_assistant_message=message if message.strip() else None,
        )
        state.stop_was_blocked = _any("blocked", replayed) and not _any("stopped", replayed)
        if state.stop_was_blocked:
            state.unsent += _texts("feedback", replayed)
        return self._finish(state, state.stop_was_blocked)

    def interrupt(self, thread: str) -> Step:
        state = self._states[thread]
        self._fire(state, "post-model-request", status="cancelled", token_usage=None, response_id=None)
        return self._abort(state)

    def end(self, thread: str) -> Step:
        self._fire(self._states[thread], "session-end")
        return self._finish(self._states[thread], turn_open=False)

    def send(self, given: str | Path | Mapping[str, Any] | bytes, event: str | None) -> Step:
        """Feed hooks one payload outside any thread. Raw bytes go to every handler of `event`."""
        handlers = active_handlers(self._sandbox, self.version)
        if isinstance(given, bytes):
            payload: Payload = {"hook_event_name": event}
        else:
            template = dict(given) if isinstance(given, Mapping) else find_template(given, self.version)
            payload = fill_payload({"hook_event_name": event} | template, self._sandbox, self.version)
        event = event or payload["hook_event_name"]
        if event not in EVENTS:
            raise HarnessError(f"say which event this payload is for, as event= one of {', '.join(EVENTS)}")
        if isinstance(given, bytes):
            replayed = self._run([each for each in handlers if each.event == event], payload, given)
        else:
            subject = payload | {"hook_event_name": event}
            replayed = self._run([each for each in handlers if handler_matches(each, subject)], payload)
        step, self._step = self._step, Step()
        step.model_input = _context(replayed)
        return step

    def release(self, thread: str) -> None:
        self._servers.close()

    def close(self) -> None:
        self._servers.close()
        kill_leftovers(self._process_groups)

    def _compact(self, state: _State, trigger: Trigger, summary: str) -> bool:
        """Fire the events of one compaction, and say whether the turn may go on."""
        if _halts(self._fire(state, f"pre-compact-{trigger}")):
            state.overdue = summary if trigger == "auto" else state.overdue
            return False
        self._fire(state, "pre-model-request", kind="foreground_compaction")
        self._fire(state, "post-model-request", kind="foreground_compaction")
        state.unsent, state.overdue = [summary], None
        state.starts += [] if state.thread.parent else ["compact"]
        return not _halts(self._fire(state, f"post-compact-{trigger}"))

    def _abort(self, state: _State) -> Step:
        if not state.thread.parent:
            self._fire(state, "interrupt")
        return self._finish(state, turn_open=False)

    def _start_session(self, state: _State) -> bool:
        while state.starts:
            if _halts(self._fire(state, f"session-start-{state.starts.pop(0)}")):
                return False
        return True

    def _submit(self, state: _State, text: str) -> bool:
        place = len(state.unsent)
        replayed = self._fire(state, "user-prompt-submit", prompt=text)
        if _halts(replayed):
            return False
        state.unsent.insert(place, text)
        state.thread.log_message("user", text)
        return True

    def _use_tool(self, state: _State, call: ToolCall) -> dict[str, Any] | None:
        """Fire the events of one call. Returns its final input if it succeeded."""
        variant, fields, call_id = variant_of(call), tool_fields(call), new_call_id(call.code_mode)
        replayed = self._fire(state, f"pre-tool-use-{variant}", call_id, **fields)
        try:
            tool_input = fields["tool_input"] = _final_input(call, fields["tool_input"], replayed)
        except ValueError as refusal:
            self._tell(state, str(refusal))
            return None
        if call.asks:
            if isinstance(call, Shell):
                fields["tool_input"] = tool_input | {"description": call.reason}
            denials = _texts("feedback", self._fire(state, f"permission-request-{variant}", **fields))
            self._tell(state, denials[0] if denials else "the command was not run")
            return None
        outcome = self._tools.perform(call, tool_input, call_id, state.thread)
        if outcome.response is None:
            self._tell(state, outcome.text)
            return None
        fields["tool_response"] = outcome.response
        replayed = self._fire(state, f"post-tool-use-{variant}", call_id, **fields)
        # A script gets the tool's own output unless a hook blocks.
        replacing = replayed if _any("blocked", replayed) or not call.code_mode else []
        replacements = [text for each in replacing if (text := each.verdict.replacement) is not None]
        self._tell(state, "\n\n".join(replacements) if replacements else outcome.text)
        return tool_input

    def _tell(self, state: _State, tool_output: str) -> None:
        self._step.tool_output = tool_output
        state.unsent.append(tool_output)

    def _answered(self, thread: str) -> _State:
        state = self._states[thread]
        state.unsent, state.late = state.unsent + state.late, []
        self._fire(state, "post-model-request")
        return state

    def _finish(self, state: _State, turn_open: bool) -> Step:
        if turn_open:
            self._fire(state, "pre-model-request")
            self._step.model_input, state.unsent = state.unsent, []
        step, self._step = self._step, Step()
        step.turn_open = turn_open
        return step

    def _fire(self, state: _State, name: str, call_id: str | None = None, **fields: Any) -> list[Replayed]:
        """Run the hooks for the recorded payload `name`, with `fields` changed, if this version has it."""
        if name not in payload_names(self.version):
            return []
        template = payload_template(name, self.version)
        handlers = [handler for handler in state.handlers if handler.event == template["hook_event_name"]]
        if not handlers:
            return []
        payload = state.thread.fill(template, call_id) | fields
        if "model" in payload:
            payload["model"] = self._model
        if "permission_mode" in payload:
            payload["permission_mode"] = "default" if state.asks else "bypassPermissions"
        replayed = self._run([handler for handler in handlers if handler_matches(handler, payload)], payload)
        # Replay waits for async handlers too, but as in Codex they decide nothing.
        deciding = [each for each in replayed if not each.handler.is_async]
        state.unsent += _context(deciding)
        state.late += _context([each for each in replayed if each.handler.is_async])
        return deciding

    def _run(self, handlers: list[Handler], payload: Payload, stdin: bytes | None = None) -> list[Replayed]:
        replayed = self._replayer.run_together(handlers, payload, stdin)
        self._step.runs += [each.run for each in replayed if not each.handler.is_async]
        self._step.background += [each.run for each in replayed if each.handler.is_async]
        outputs = [each.run.output for each in replayed if each.run.output]
        self._process_groups += [output.pid for output in outputs if output.pid and left_children(output.pid)]
        return replayed


def _final_input(call: ToolCall, tool_input: dict[str, Any], replayed: list[Replayed]) -> dict[str, Any]:
    """What PreToolUse's hooks leave of a call's input. Raises ValueError with what the model is told."""
    if _any("blocked", replayed):
        raise ValueError(f"Command blocked by PreToolUse hook: {_texts('feedback', replayed)[0]}")
    if rewrites := [each for each in replayed if each.verdict.updated_input is not None]:
        # Codex takes the one that finished last.
        return rewritten_input(call, max(rewrites, key=lambda each: each.finished_at).verdict.updated_input)
    return tool_input


def _any(status: str, replayed: list[Replayed]) -> bool:
    return any(each.run.status == status for each in replayed)


def _halts(replayed: list[Replayed]) -> bool:
    return _any("blocked", replayed) or _any("stopped", replayed)


def _texts(kind: str, replayed: list[Replayed]) -> list[str]:
    return [entry.text for each in replayed for entry in each.run.entries if entry.kind == kind]


def _context(replayed: list[Replayed]) -> list[str]:
    return [text for each in replayed for text in context_for_model(each.handler, each.verdict)]
