"""Codex's output contract: what it makes of a handler's exit code, stdout and stderr."""

from dataclasses import dataclass, field
from typing import Any

from ..generator.events import NEWEST_VERSION, PINNED_VERSION, Version
from ..generator.handlers import Handler
from .launch import Output
from .reply_shapes import ShapeError, read_reply, reply_shape
from .results import Entry, Kind, Status

# What Rust trims. Python's default also strips the four separator controls.
WHITESPACE = "".join(
    char for char in map(chr, range(0x3001)) if char.isspace() and not "\x1c" <= char <= "\x1f"
)

PLAIN_TEXT_IS_CONTEXT = ("SessionStart", "SubagentStart", "UserPromptSubmit")
PLAIN_TEXT_FAILS = ("Stop", "SubagentStop", "Interrupt")
EXIT_2_BLOCKS = ("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "SubagentStop")
MODEL_REQUEST_EVENTS = ("PreModelRequest", "PostModelRequest")
OUTPUT_IS_IGNORED = ("SessionEnd", *MODEL_REQUEST_EVENTS)
# Events that cannot be stopped, and fail on any field that tries.
UNSTOPPABLE = ("PreToolUse", "PermissionRequest")
# The entry that these events show when a hook stops them and gives no stopReason.
DEFAULT_STOP_TEXT = {
    event: f"{event} hook stopped execution" for event in ("PostToolUse", "PreCompact", "PostCompact")
}
FAILED_CLOSED_TEXT = "{event} hook failed. This hook is configured to block continuation on failure."
DEFAULT_DENIAL_TEXT = "PermissionRequest hook denied approval"


@dataclass
class Verdict:
    status: Status = "completed"
    entries: list[Entry] = field(default_factory=list)
    # Why the run failed, also where Codex shows no error or `onFailure` turned the failure into a block.
    cause: str | None = None
    # The reply as Codex read it; None when there was none, or it counted as plain text.
    reply: dict[str, Any] | None = None
    # PreToolUse: the input that replaces the call's.
    updated_input: Any = None
    # PostToolUse: the text that replaces the tool's output.
    replacement: str | None = None
    # PermissionRequest: whether the hook approved the call.
    allowed: bool = False

    def add(self, kind: Kind, text: str | None) -> None:
        if text is not None:
            self.entries.append(Entry(kind, text))

    def end(self, status: Status, kind: Kind, text: str | None) -> "Verdict":
        self.status = status
        self.add(kind, text)
        return self

    def fail(self, cause: str) -> "Verdict":
        self.cause = cause
        return self.end("failed", "error", cause)


def judge(handler: Handler, output: Output, version: Version = PINNED_VERSION) -> Verdict:
    """Codex's status and entries for one run. An error entry gives the cause in our words, not Codex's."""
    verdict = _judge_output(handler, output, version)
    if handler.event in MODEL_REQUEST_EVENTS and output.exit_code is not None:
        # These show stderr, and nothing else, whatever the exit code.
        verdict.entries = [Entry("error", text) for text in [_trim(output.stderr)] if text]
    if verdict.status == "failed" and handler.blocks_on_failure:
        verdict.replacement = FAILED_CLOSED_TEXT.format(event=handler.event)
        verdict.end("blocked", "feedback", verdict.replacement)
    return verdict


def _judge_output(handler: Handler, output: Output, version: Version) -> Verdict:
    event = handler.event
    if output.timed_out:
        return Verdict().fail(f"the hook timed out after {handler.timeout} s")
    if output.error is not None or output.exit_code is None:
        return Verdict().fail(output.error or "the hook did not finish")
    if output.exit_code == 2 and event in EXIT_2_BLOCKS:
        if reason := _trim(output.stderr):
            return Verdict(replacement=reason).end("blocked", "feedback", reason)
        return Verdict().fail("the hook exited with code 2, which blocks only with a reason on stderr")
    if output.exit_code < 0:
        return Verdict().fail(f"the hook was killed by signal {-output.exit_code}")
    if output.exit_code:
        return Verdict().fail(f"the hook exited with code {output.exit_code}")
    return _judge_stdout(event, _trim(output.stdout), version)


def context_for_model(handler: Handler, verdict: Verdict) -> list[str]:
    """A run's context as the model gets it. Where Codex cuts, it also names a file with the whole text."""
    texts = []
    for data in (entry.text.encode() for entry in verdict.entries if entry.kind == "context"):
        if handler.context_bytes and len(data) > handler.context_bytes:
            half = handler.context_bytes // 2
            data = data[:half] + b"\n[cut by Codex]\n" + data[-half:]
        texts.append(data.decode(errors="ignore"))
    return texts


def _trim(text: str | None) -> str:
    return (text or "").strip(WHITESPACE)


def _judge_stdout(event: str, text: str, version: Version) -> Verdict:
    verdict = Verdict()
    if not text or event in OUTPUT_IS_IGNORED:
        return verdict
    if not text.startswith(("{", "[")):
        if event in PLAIN_TEXT_FAILS:
            return verdict.fail(f"stdout is plain text, and {event} accepts only JSON or nothing")
        if event in PLAIN_TEXT_IS_CONTEXT:
            verdict.add("context", text)
        return verdict
    try:
        verdict.reply = read_reply(text, reply_shape(event))
    except ShapeError as error:
        return verdict.fail(str(error))
    verdict.add("warning", verdict.reply.get("systemMessage"))
    _judge_reply(event, verdict.reply, verdict)
    # Newer versions show the reason for letting a prompt through, when `continue` is spelt out.
    explains = event == "UserPromptSubmit" and version >= NEWEST_VERSION and verdict.reply.get("continue")
    if explains and verdict.status == "completed" and _trim(verdict.reply.get("reason")):
        verdict.add("feedback", verdict.reply["reason"])
    return verdict


def _judge_reply(event: str, reply: dict[str, Any], verdict: Verdict) -> Verdict:
    specific = reply.get("hookSpecificOutput", {})
    fault = _unsupported_field(event, reply, specific) or _decision_fault(event, reply, specific)
    if not fault:
        verdict.add("context", specific.get("additionalContext"))
    if reply.get("continue") is False and event not in (*UNSTOPPABLE, "SubagentStart"):
        stop_text = reply.get("stopReason", DEFAULT_STOP_TEXT.get(event))
        verdict.replacement = _trim(reply.get("reason")) or stop_text
        return verdict.end("stopped", "stop", stop_text)
    if fault:
        return verdict.fail(fault)
    if (reason := _block_reason(event, reply, specific)) is not None:
        verdict.replacement = reason
        return verdict.end("blocked", "feedback", reason)
    verdict.updated_input = specific.get("updatedInput")
    verdict.allowed = "decision" in specific
    return verdict


def _unsupported_field(event: str, reply: dict[str, Any], specific: dict[str, Any]) -> str | None:
    """Fields that the event's schema lists and its runtime refuses."""
    decision = specific.get("decision", {})
    refused = {
        "`continue: false`": event in UNSTOPPABLE and reply.get("continue") is False,
        "`stopReason`": event in UNSTOPPABLE and "stopReason" in reply,
        "`suppressOutput: true`": event in (*UNSTOPPABLE, "PostToolUse") and reply.get("suppressOutput"),
        "`updatedMCPToolOutput`": "updatedMCPToolOutput" in specific,
        '`permissionDecision: "ask"`': specific.get("permissionDecision") == "ask",
        "`decision.updatedInput`": "updatedInput" in decision,
        "`decision.updatedPermissions`": "updatedPermissions" in decision,
        "`decision.interrupt: true`": decision.get("interrupt"),
    }
    return next((f"Codex does not support {name} in {event}" for name, used in refused.items() if used), None)


def _decides_specifically(specific: dict[str, Any]) -> bool:
    """Whether PreToolUse's own fields are in use, in which case `decision` and `reason` are not read."""
    return bool(specific.keys() & {"permissionDecision", "permissionDecisionReason", "updatedInput"})


def _decision_fault(event: str, reply: dict[str, Any], specific: dict[str, Any]) -> str | None:
    if _decides_specifically(specific):
        return _permission_fault(specific)
    decision = reply.get("decision")
    if decision == "approve":
        return 'Codex does not support `decision: "approve"`; print nothing to let a call through'
    if decision == "block" and not _trim(reply.get("reason")):
        return '`decision: "block"` needs a `reason` that is not empty'
    stray_reason = decision is None and "reason" in reply and reply.get("continue", True)
    if stray_reason and event in ("PreToolUse", "PostToolUse"):
        return '`reason` needs `decision: "block"` beside it'
    return None


def _permission_fault(specific: dict[str, Any]) -> str | None:
    decision = specific.get("permissionDecision")
    if "updatedInput" in specific and decision != "allow":
        return '`updatedInput` needs `permissionDecision: "allow"` beside it'
    if decision == "allow" and "updatedInput" not in specific:
        return '`permissionDecision: "allow"` needs `updatedInput`; print nothing to let a call through'
    if decision == "deny" and not _trim(specific.get("permissionDecisionReason")):
        return '`permissionDecision: "deny"` needs a `permissionDecisionReason` that is not empty'
    if decision is None:
        return "`permissionDecisionReason` needs a `permissionDecision` beside it"
    return None


def _block_reason(event: str, reply: dict[str, Any], specific: dict[str, Any]) -> str | None:
    if specific.get("decision", {}).get("behavior") == "deny":
        return _trim(specific["decision"].get("message")) or DEFAULT_DENIAL_TEXT
    if _decides_specifically(specific):
        denied = specific["permissionDecision"] == "deny"
        return _trim(specific["permissionDecisionReason"]) if denied else None
    if reply.get("decision") != "block":
        return None
    reason: str = reply["reason"]
    return reason if event in ("UserPromptSubmit", "PostToolUse") else _trim(reason)
