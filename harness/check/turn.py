"""What has already happened in a thread by the time Codex sends a payload."""

from contextlib import suppress
from pathlib import Path

from ...generator.events import Version
from ...hooks.patch_format import Section, read_sections
from ..payloads import Payload, payload_template
from ..sandbox import Sandbox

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
    """Create the files that exist by the time of this patch event, and return them. Real ones are kept."""
    arguments = payload.get("tool_input")
    if payload.get("tool_name") != "apply_patch" or not isinstance(arguments, dict):
        return []
    is_applied = payload["hook_event_name"] == "PostToolUse"
    created = []
    for section in read_sections(str(arguments.get("command")))[1]:
        old, new = sandbox.cwd / section.name, sandbox.cwd / (section.moved_to or section.name)
        with suppress(OSError, ValueError):
            if not all(path.resolve().is_relative_to(sandbox.project) for path in (old, new)):
                continue
            # What was made up for PreToolUse is out of date once the patch is applied.
            if is_applied and section.action != "add" and _holds(old, _content(section, "-")):
                old.unlink()
            if section.action != ("delete" if is_applied else "add"):
                path = new if is_applied else old
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    file.write(_content(section, "+" if is_applied else "-"))
                created.append(path)
    return created


def _content(section: Section, mark: str) -> bytes:
    return "".join(f"{line[1:]}\n" for line in section.lines if line.startswith((" ", mark))).encode()


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
