"""What has already happened in a thread by the time Codex sends a payload."""

import re
from contextlib import suppress
from pathlib import Path

from ...generator.events import Version
from ..payloads import Payload, payload_template
from ..sandbox import Sandbox

_FILE_SECTION = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n((?:(?!\*\*\* ).*\n)*)", re.MULTILINE)
_AFTER_WORK = ("Stop", "SubagentStop", "PreCompact", "PostCompact", "SessionEnd")


def earlier_payloads(template: Payload, version: Version) -> list[Payload]:
    """The templates of the events that come before this one in the shortest real thread."""
    event = template["hook_event_name"]
    source = template.get("source") if event == "SessionStart" else None
    if source in ("startup", "clear", "fork"):
        return []
    names = ["session-start-startup"]
    if event != "UserPromptSubmit":
        names.append("user-prompt-submit")
    if event != "SubagentStart" and "agent_id" in template:
        names.append("subagent-start")
    if event in _AFTER_WORK or source:
        names += ["pre-tool-use-patch", "post-tool-use-patch"]
    if event == "PostCompact" or source == "compact":
        names.append("pre-compact-auto")
    earlier = [payload_template(name, version) for name in names]
    if template.get("transcript_path", "") is None:
        earlier = [each | {"transcript_path": None} for each in earlier]
    if template.get("stop_hook_active"):
        earlier.append(template | {"stop_hook_active": False})
    if event in ("PermissionRequest", "PostToolUse"):
        call = {key: value for key, value in template.items() if key != "tool_response"}
        earlier.append(
            payload_template("pre-tool-use-shell", version) | call | {"hook_event_name": "PreToolUse"}
        )
    return earlier


def patched_files(payload: Payload, sandbox: Sandbox) -> list[Path]:
    """Create the files that exist by the time of this patch event, and return them. None is overwritten."""
    arguments = payload.get("tool_input")
    if payload.get("tool_name") != "apply_patch" or not isinstance(arguments, dict):
        return []
    is_applied = payload["hook_event_name"] == "PostToolUse"
    created = []
    for action, name, body in _FILE_SECTION.findall(str(arguments.get("command"))):
        marks = (" ", "+" if is_applied else "-")
        path = sandbox.cwd / name.strip()
        with suppress(OSError, ValueError):
            if action != ("Delete" if is_applied else "Add") and path.resolve().is_relative_to(
                sandbox.project
            ):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    file.writelines(
                        f"{line[1:]}\n".encode() for line in body.split("\n") if line.startswith(marks)
                    )
                created.append(path)
    return created
