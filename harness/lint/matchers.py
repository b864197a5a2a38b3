"""Find matchers, and alternatives within them, that nothing can match."""

import re
from dataclasses import dataclass

from ...generator.events import Event
from ...generator.matchers import TOOL_ALIASES, exact_names, matcher_selects, matches_everything, selects_tool
from ...generator.problems import closest, quoted
from .places import Fault

# Not a closed set: features, versions and clients add tools, so an unknown name is only doubted.
_TOOLS = (
    *("Bash", "apply_patch", "view_image", "update_plan", "request_user_input", "request_permissions"),
    *("spawn_agent", "send_input", "wait_agent", "resume_agent", "close_agent", "collaborationspawn_agent"),
    *("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
    *(alias for aliases in TOOL_ALIASES.values() for alias in aliases),
)
# Names that Codex never gives to a hook, each with what it gives instead.
_OTHER_NAMES: dict[str, str | None] = {
    **dict.fromkeys(("shell", "Shell", "local_shell", "shell_command", "exec_command", "exec"), "Bash"),
    **dict.fromkeys(("unified_exec", "write_stdin", "PowerShell"), "Bash"),
    **dict.fromkeys(("MultiEdit", "NotebookEdit", "write_file", "edit_file"), "apply_patch"),
    "Task": "spawn_agent",
    **dict.fromkeys(("Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch", "TodoWrite", "Skill")),
    **dict.fromkeys(("AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "BashOutput", "KillShell")),
}
_MAX_ALTERNATIVES = 200


@dataclass(frozen=True)
class _Dead:
    """An alternative that matches nothing."""

    text: str
    reason: str
    # What the author must have meant, if anything.
    meant: str | None = None
    certain: bool = True


def matcher_fault(event: Event, matcher: str | None) -> Fault | None:
    if matcher is None or matches_everything(matcher):
        return None
    alternatives = _alternatives(matcher)
    if event.subject_values:
        is_live = any(matcher_selects(matcher, value) for value in event.subject_values)
        names = [name for name in alternatives if name.isidentifier()] if is_live else alternatives
        dead = [entry for name in names if (entry := _dead_value(event, matcher, name, is_live))]
    elif event.subject == "tool_name" and len(alternatives) <= _MAX_ALTERNATIVES:
        dead = [entry for name in alternatives if (entry := _dead_tool(matcher, name))]
        is_live = len(dead) < len(alternatives) or any(matcher_selects(matcher, tool) for tool in _TOOLS)
    else:
        return None
    return _explain(matcher, dead, is_live) if dead else None


def _explain(matcher: str, dead: list[_Dead], is_live: bool) -> Fault:
    missed = next((entry for entry in dead if entry.meant and not selects_tool(matcher, entry.meant)), None)
    doubted = next((entry for entry in dead if not entry.certain), None)
    first = missed or doubted or dead[0]
    fix = f"Write {quoted(first.meant)} for {quoted(first.text)}." if missed and first.meant else "Remove it."
    if not is_live and not doubted:
        fix = fix if missed else "Match something that Codex sends, or remove the group."
        return Fault("matcher-never-matches", f"{quoted(matcher)} can never match: {first.reason}", fix)
    if not is_live and not missed:
        fix = "Check the name against a payload from hookrig record."
        # Codex's own tools, Bash aside, have lower-case names.
        return Fault("unknown-tool", first.reason, fix, "note" if matcher.islower() else "warning")
    message = f"{quoted(first.text)} adds nothing to this matcher: {first.reason}"
    return Fault("unused-matcher-name", message, fix, "warning" if missed else None)


def _alternatives(matcher: str) -> list[str]:
    """The top-level branches, less any anchors and one enclosing group. The whole, where that is unsure."""
    wrapped = re.fullmatch(r"\^?\((?:\?:)?([^()]*)\)\$?", matcher)
    body = wrapped[1] if wrapped else matcher
    if re.search(r"[(\[]|\\\|", body):
        return [matcher]
    return [branch.removeprefix("^").removesuffix("$") for branch in body.split("|")]


def _dead_value(event: Event, matcher: str, name: str, is_live: bool) -> _Dead | None:
    is_regex = exact_names(matcher) is None
    if is_live and any(name in value if is_regex else name == value for value in event.subject_values):
        return None
    values = event.subject_values
    choices = " or ".join(filter(None, (", ".join(values[:-1]), values[-1])))
    reason = f'the matcher of {event.name} is tested against "{event.subject}", which is {choices}'
    return _Dead(name, reason, closest(name, values))


def _dead_tool(matcher: str, name: str) -> _Dead | None:
    is_exact = exact_names(matcher) is not None
    # Unanchored, a regex also matches inside the name of an MCP tool.
    is_whole = is_exact or bool(re.fullmatch(r"\^(\(.*\)|[^|]*)\$", matcher))
    if name in _TOOLS or re.fullmatch(r"mcp__\w+__\w+", name) or not (name or is_exact):
        return None
    if exact_names(name) is None:
        return _dead_pattern(name)
    if not is_whole and not (name in _OTHER_NAMES and name[0].isupper()):
        return None
    if name.startswith("mcp_"):
        reason = "a plain name must match whole, and MCP tools are named mcp__SERVER__TOOL"
        return _Dead(name, reason, f"{name.rstrip('_')}__.*" if name.startswith("mcp__") else None)
    if meant := _OTHER_NAMES.get(name) or (name not in _OTHER_NAMES and closest(name, _TOOLS)):
        is_sure = name in _OTHER_NAMES or name.lower() == meant.lower() or not name.islower()
        if is_sure:
            return _Dead(name, f"Codex gives hooks the name {meant}, not {name}", meant)
    if name in _OTHER_NAMES or not name:
        return _Dead(name, f"Codex has no tool called {quoted(name)}")
    return _Dead(name, f"no tool called {quoted(name)} is known in Codex", certain=False)


def _dead_pattern(pattern: str) -> _Dead | None:
    if found := re.fullmatch(r"(Bash|Edit|Write|Read)\\?\([^?|][^|]*\)", pattern):
        reason = "a matcher sees only the tool's name, so its arguments must be tested inside the hook"
        return _Dead(pattern, reason, found[1] if found[1] != "Read" else None)
    # Only a character that has to be there counts, so look no further than the first choice.
    if "|" in re.sub(r"\([^()]*\)", "", pattern):
        return None
    found = re.search(r"""[-\s,;:=/"'](?![*?{])""", re.split(r"(?<=[(\[{])", pattern)[0])
    if found and found[0] == "-":
        return _Dead(
            pattern,
            "Codex turns each - in a tool's name into _",
            pattern.replace("-", "_") if "[" not in pattern else None,
        )
    if found:
        names = re.split(r"[\s,;]+", pattern.strip())
        meant = "|".join(names) if all(name in _TOOLS for name in names) else None
        return _Dead(pattern, f"no tool has {quoted(found[0])} in its name", meant)
    return None
