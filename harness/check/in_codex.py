"""Bring about a payload's event in the real Codex, for `hookrig run --engine codex`."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import HarnessError
from ..isolation.worker import Progress
from ..isolation.workspace import Workspace
from ..payloads import Payload
from ..results import HookRun, Result
from ..rig import DEFAULT_PROMPT, Rig
from ..scenario import McpCall, Patch
from .explanation import ExplainedRun, Explanation, Said
from .probes import Probe
from .turn import patched_files


@dataclass(frozen=True)
class CodexOne:
    probe: Probe
    binary: Path
    layout: str
    repeat: int

    def __call__(self, workspace: Workspace, progress: Progress) -> Explanation:
        workspace.enter(self.layout)
        target, sandbox = workspace.blueprint.target, workspace.sandbox
        payload = self.probe.template(target.version)
        event = payload["hook_event_name"]
        patched_files(payload | {"hook_event_name": "PreToolUse"}, sandbox)
        longest = max(handler.timeout for handler in target.handlers)
        code_mode = "code-mode" in self.probe.name
        with Rig(
            sandbox, "codex", codex=self.binary, codex_version=target.version, code_mode=code_mode
        ) as rig:
            rig.deadline += longest
            rig.load(_copied_hooks(workspace))
            _prepare(rig, payload)
            results = [_cause(rig, payload) for _ in range(self.repeat)]
        runs = [run for result in results for run in result.only(event).runs]
        earlier = [run for result in results for run in result.runs if run.status in ("blocked", "stopped")]
        if earlier and not runs:
            raise HarnessError(
                f"Codex never reached {event}, because a hook blocked first; change the payload or use the "
                f"replay engine\n{earlier[0].describe()}"
            )
        return Explanation([_explain(run, workspace) for run in runs])


def _explain(run: HookRun, workspace: Workspace) -> ExplainedRun:
    undo = workspace.redirects.undo
    written = {workspace.localise(each).label: each.label for each in workspace.blueprint.target.handlers}
    entries = [Said(kind, undo(text)) for kind, text in run.entries]
    context = [entry.text for entry in entries if entry.kind == "context"]
    command = written.get(run.command, run.command)
    return ExplainedRun(run.event, command, run.status, entries, run.duration_ms, context=context)


def _copied_hooks(workspace: Workspace) -> Path:
    target = workspace.blueprint.target
    files = [workspace.copy_of(file.path) for file in target.files]
    if len(files) == 1:
        return files[0]
    return (
        workspace.copy_of(target.root)
        if target.kind == "plugin"
        else files[-1].parents[target.kind == "project"]
    )


def _prepare(rig: Rig, payload: Payload) -> None:
    event = payload["hook_event_name"]
    if payload.get("transcript_path", "") is None and event != "SessionStart":
        rig.start(ephemeral=True)
    if "agent_id" in payload and event not in ("SubagentStart", "UserPromptSubmit"):
        rig.subagent(DEFAULT_PROMPT)
    if payload.get("stop_hook_active") and not rig.stop().blocked:
        raise HarnessError(
            "Codex sets stop_hook_active only after a hook has blocked, and none did; use `stop`"
        )


def _cause(rig: Rig, payload: Payload) -> Result:
    match payload["hook_event_name"]:
        case "SessionStart":
            return rig.start(
                payload.get("source", "startup"), ephemeral=payload.get("transcript_path", "") is None
            )
        case "UserPromptSubmit" if "agent_id" not in payload:
            return rig.prompt(str(payload.get("prompt", DEFAULT_PROMPT)))
        case "UserPromptSubmit" | "SubagentStart":
            return rig.subagent(str(payload.get("prompt", DEFAULT_PROMPT)))
        case "PreToolUse" | "PermissionRequest" | "PostToolUse":
            return _call_tool(rig, payload)
        case "PreCompact" | "PostCompact":
            return rig.compact(payload.get("trigger", "auto"))
        case "PreModelRequest":
            return rig.prompt(DEFAULT_PROMPT)
        case "Interrupt":
            return rig.interrupt()
        case "SessionEnd":
            return rig.end()
    return rig.stop(str(payload.get("last_assistant_message") or ""))


def _call_tool(rig: Rig, payload: Payload) -> Result:
    name, arguments = str(payload.get("tool_name")), payload.get("tool_input")
    asks = payload["hook_event_name"] == "PermissionRequest"
    if not isinstance(arguments, dict):
        raise HarnessError("tool_input must be an object for the real Codex to make this call")
    command = str(arguments.get("command"))
    if name == "Bash":
        return rig.permission(command) if asks else rig.shell(command)
    if name == "apply_patch":
        return rig.call(Patch(command, asks=asks, code_mode=rig.code_mode))
    if name == "spawn_agent":
        return rig.subagent(str(arguments.get("message")))
    if name.startswith("mcp__"):
        server, _, tool = name.removeprefix("mcp__").partition("__")
        response = payload.get("tool_response")
        result = response if isinstance(response, dict) else {"content": []}
        return rig.call(McpCall(server, tool, arguments, result, asks=asks, code_mode=rig.code_mode))
    return rig.tool(name, arguments)
