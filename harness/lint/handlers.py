"""The rules that look at one loaded handler."""

from collections.abc import Iterator

from ...generator.events import EVENTS, NEWEST_VERSION, Version, format_version
from ...generator.handlers import Handler
from ...generator.matchers import handler_matches
from ...generator.problems import closest, quoted
from ..payloads import Payload, payload_names, payload_template
from ..targets import Target
from .commands import command_faults
from .matchers import matcher_fault
from .places import Fault

_HOUR = 3600


def handler_faults(handler: Handler, target: Target) -> Iterator[tuple[str, Fault]]:
    """Each fault, after the key that has it."""
    if fault := matcher_fault(EVENTS[handler.event], handler.matcher):
        yield "matcher", fault
    if _looks_like_milliseconds(handler.timeout) and not handler.is_async:
        message = f"the timeout is in seconds, so {handler.timeout} lets a stuck hook hold Codex up for"
        length = f"{handler.timeout // 60} minutes" if handler.timeout < 2 * _HOUR else "hours"
        fix = f"If you mean milliseconds, write {handler.timeout // 1000}."
        yield "timeout", Fault("timeout-in-milliseconds", f"{message} {length}", fix)
    if fault := _subagent_fault(handler, target.version):
        yield "type", fault
    if handler.input:
        yield from (("input", fault) for fault in _placeholder_faults(handler, target.version))
    yield from command_faults(handler, target)


def _subagent_fault(handler: Handler, version: Version) -> Fault | None:
    if handler.type != "mcp_tool" or not handler.event.startswith("Subagent") or version >= NEWEST_VERSION:
        return None
    may_work = handler.event == "SubagentStop"
    outcome = "fails unless the subagent has used that server" if may_work else "always fails"
    message = f"Codex {format_version(version)} starts a subagent's MCP servers late, so this hook {outcome}"
    fix = f"Use a command hook, or Codex {format_version(NEWEST_VERSION)} or later."
    return Fault("mcp-hook-in-subagent", message, fix, is_partial=may_work)


def _looks_like_milliseconds(timeout: int) -> bool:
    is_whole_hours = timeout % _HOUR == 0 and timeout <= 24 * _HOUR
    return timeout >= 1000 and timeout % 1000 == 0 and not is_whole_hours


def event_payloads(event: str, version: Version) -> dict[str, Payload]:
    """The recorded payloads of an event by name, the most ordinary first."""
    prefix = EVENTS[event].snake_name.replace("_", "-")
    names = [name for name in payload_names(version) if name.startswith(prefix)]
    names.sort(key=lambda name: (not name.endswith(("-shell", "-startup")), len(name)))
    return {name: payload_template(name, version) for name in names}


def _placeholder_faults(handler: Handler, version: Version) -> Iterator[Fault]:
    from ..mcp_client import PLACEHOLDER
    from ..placeholders import map_strings

    paths: list[str] = []

    def collect(text: str) -> str:
        paths.extend(PLACEHOLDER.findall(text))
        return text

    map_strings(list(handler.input.values()), collect)
    payloads = list(event_payloads(handler.event, version).values())
    # A subagent's events carry these, also where no recording shows it.
    known = {name for payload in payloads for name in payload}
    known |= {"agent_id", "agent_type"} if "turn_id" in known and handler.event != "Stop" else set()
    matching = [payload for payload in payloads if handler_matches(handler, payload)] or payloads
    for path in dict.fromkeys(paths if payloads else ()):
        name, shown = path.split(".")[0], quoted(f"${{{path}}}")
        if name not in known:
            meant = closest(name, known)
            fix = f"Write {meant}." if meant else f"Use one of {', '.join(sorted(known))}."
            yield Fault(
                "unknown-placeholder", f"{handler.event} has no {shown}, so the hook always fails", fix
            )
        elif not all(name in payload for payload in matching):
            message = f"{shown} is not in every {handler.event} payload, and without it the hook fails"
            yield Fault("unknown-placeholder", message, "Leave it out.", "warning")
        elif fault := _inner_field_fault(handler, path, payloads):
            yield fault


def _inner_field_fault(handler: Handler, path: str, payloads: list[Payload]) -> Fault | None:
    """For `${tool_input.file_path}` and the like. Only a shell call and a patch always have one shape."""
    is_about_a_tool = path.startswith(("tool_input.", "tool_response."))
    matching = [payload for payload in payloads if handler_matches(handler, payload)]
    fixed = [each for each in matching if not is_about_a_tool or each["tool_name"] in ("Bash", "apply_patch")]
    lacking = [payload for payload in fixed if _lacks(payload, path)]
    if not lacking:
        return None
    subject = lacking[0]["tool_name"] if is_about_a_tool else handler.event
    message = f"{subject} has no {quoted(f'${{{path}}}')}, and without it the hook fails"
    fix = f"Pass all of ${{{path.partition('.')[0]}}}, and take it apart in the tool."
    return Fault("unknown-placeholder", message, fix, None if len(lacking) == len(matching) else "warning")


def _lacks(value: object, path: str) -> bool:
    for key in path.split("."):
        if not isinstance(value, dict) or key not in value:
            # A null may stand where other payloads have an object.
            return value is not None
        value = value[key]
    return False
