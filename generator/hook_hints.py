"""Explain the names in a hook file that Codex passes over in silence."""

from collections.abc import Sequence

from .events import EVENTS
from .hook_fields import Reader
from .hook_schema import EVENT_FIELDS, FILE_FIELDS, GROUP_FIELDS, HANDLER_FIELDS, Field
from .json_nodes import Node
from .problems import closest, quoted

_CLAUDE_EVENTS = {
    "Notification": "For approval prompts use PermissionRequest; for the end of a turn use Stop.",
    "PostToolUseFailure": "Use PostToolUse, which also follows a shell command that fails.",
    "Setup": "Use SessionStart.",
} | dict.fromkeys(
    (
        *("ConfigChange", "CwdChanged", "Elicitation", "ElicitationResult", "FileChanged"),
        *("InstructionsLoaded", "PermissionDenied", "PostToolBatch", "StopFailure", "TaskCompleted"),
        *("TaskCreated", "TeammateIdle", "UserPromptExpansion", "WorktreeCreate", "WorktreeRemove"),
        "MessageDisplay",
    ),
    "Remove it; Codex has nothing like it.",
)

_SECONDS = 'Write "timeout", in seconds.'
# Keys that other tools honour, so that their authors expect an effect.
_FOREIGN_KEYS = {
    "args": 'Put the arguments into "command".',
    "asyncRewake": 'Use "async"; Codex cannot wake the model from a hook.',
    "cwd": 'Start "command" with cd.',
    "disabled": "Remove the handler, or switch it off under /hooks in Codex.",
    "enabled": "Remove the key; hooks are switched off under /hooks in Codex.",
    "env": 'Set the variables inside "command".',
    "if": "Test the condition inside the hook, which now runs every time.",
    "once": "Keep that state inside the hook, which now runs every time.",
    "shell": 'Call that shell inside "command", or use "commandWindows".',
    "powershell": 'Write "commandWindows".',
    "windows": 'Write "commandWindows".',
} | dict.fromkeys(("timeoutSec", "timeout_sec", "timeoutSeconds", "timeoutMs", "timeout_ms"), _SECONDS)

_MATCHER_KEYS = ("pattern", "filter", "tool", "tools", "tool_name", "toolName", "source", "trigger")
_HANDLER_KEYS = {entry.name for fields in HANDLER_FIELDS.values() for entry in fields}


def explain_top_level_keys(reader: Reader, members: list[Node]) -> None:
    events = [member for member in members if member.name in EVENTS]
    if events:
        cause = f'{events[0].name} stands outside "hooks"'
        reader.reject("unknown-top-level-key", events[0], cause, 'Wrap the events in {"hooks": {...}}.')
    for member in members:
        if member.name not in EVENTS:
            meant = closest(member.name, (entry.name for entry in FILE_FIELDS))
            fix = f'Write "{meant}".' if meant else 'Remove it; only "description" and "hooks" may be here.'
            cause = f"{quoted(member.name)} is not allowed at the top level"
            reader.reject("unknown-top-level-key", member, cause, fix)


def explain_stray_tables(reader: Reader, root: Node) -> None:
    """A config.toml may hold any table, so one that misses "hooks" is dropped without a word."""
    for member in root.children:
        has_events = member.name != "hooks" and any(child.name in EVENTS for child in member.children)
        if member.name in EVENTS or (has_events and closest(member.name, ["hooks"])):
            message = f"{quoted(member.name)} is not under [hooks], so Codex never runs these hooks"
            fix = "Head each group [[hooks.EVENT]], and each handler [[hooks.EVENT.hooks]]."
            reader.report("misplaced-handler", member, message, fix, "event")


def _is_remark(member: Node) -> bool:
    """JSON has no comments, so people mark a key to write one, or to switch something off."""
    return member.name.startswith(("_", "$", "/", "#"))


def _holds_objects(member: Node) -> bool:
    return member.kind == "object" or any(child.kind == "object" for child in member.children)


def explain_event(reader: Reader, member: Node) -> None:
    if reader.too_new(member, EVENT_FIELDS, "event"):
        return
    name = quoted(member.name)
    if member.name in _CLAUDE_EVENTS:
        message = f"{name} is an event of Claude Code; Codex never runs these hooks"
        reader.report("claude-event", member, message, _CLAUDE_EVENTS[member.name], "event")
    elif _holds_objects(member) and not _is_remark(member):
        meant = closest(member.name, EVENTS)
        known = ", ".join(event.name for event in EVENTS.values() if event.since <= reader.version)
        fix = f'Write "{meant}".' if meant else f"Use one of {known}."
        if member.name == "hooks":
            fix = 'Remove one level of "hooks".'
        message = f"{name} is not an event, so Codex never runs these hooks"
        reader.report("unknown-event", member, message, fix, "event")
    else:
        reader.report(
            "extra-key", member, f"Codex ignores {name}", "Remove it, or keep it as a remark.", "key"
        )


def explain_group_keys(reader: Reader, group: Node, members: list[Node]) -> None:
    if not group.get("hooks") and any(member.name in ("type", "command") for member in members):
        message = "this handler stands where a group belongs, so Codex never runs it"
        fix = "Move it under [[hooks.EVENT.hooks]]." if reader.is_toml else 'Wrap it in {"hooks": [...]}.'
        reader.report("misplaced-handler", group, message, fix, "handler")
        return
    for member in members:
        if not group.get("hooks") and _holds_objects(member) and not _is_remark(member):
            message = f'Codex looks for handlers under "hooks", not {quoted(member.name)}, and runs none'
            reader.report("misplaced-handler", member, message, 'Write "hooks".', "handler")
        elif member.name in _MATCHER_KEYS and not group.get("matcher"):
            message = f"Codex ignores {quoted(member.name)}, so these hooks run every time"
            reader.report("ignored-key", member, message, 'Write "matcher", with one string.', "key")
        elif member.name in _HANDLER_KEYS:
            message = f"Codex ignores {quoted(member.name)} on a group"
            reader.report("ignored-key", member, message, "Move it into each handler.", "key")
        else:
            _explain_key(reader, member, GROUP_FIELDS)


def explain_handler_key(reader: Reader, member: Node, handler_type: str) -> None:
    schema = HANDLER_FIELDS[handler_type]
    if member.name == "type" or reader.too_new(member, schema, "key"):
        return
    if member.name == "matcher":
        message = 'Codex ignores "matcher" on a handler'
        reader.report("ignored-key", member, message, 'Move it to the group, beside "hooks".', "key")
    elif member.name in _HANDLER_KEYS:
        message = f'Codex ignores "{member.name}" on a handler of type {handler_type}'
        reader.report("ignored-key", member, message, "Remove it.", "key")
    else:
        _explain_key(reader, member, schema)


def _explain_key(reader: Reader, member: Node, schema: Sequence[Field]) -> None:
    meant = None if _is_remark(member) else closest(member.name, (f.name for f in schema))
    fix = _FOREIGN_KEYS.get(member.name) or (meant and f'Write "{meant}".')
    harmless = (member.name, member.value) in (("enabled", True), ("disabled", False))
    message = f"Codex ignores {quoted(member.name)}"
    if fix and not harmless:
        reader.report("ignored-key", member, message, fix, "key")
    else:
        reader.report("extra-key", member, message, "Remove it, or keep it as a remark.", "key")
