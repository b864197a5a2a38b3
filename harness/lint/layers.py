"""The rules that look at a whole set of hooks, and at the layers that Codex loads with it."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...generator.codex_config import disabling_layer, table
from ...generator.events import EVENTS
from ...generator.handlers import Handler
from ...generator.hookfile import HookFile, line_of, read_hook_file
from ...generator.matchers import TOOL_ALIASES, exact_names, matches_everything, selects_tool
from ...generator.problems import quoted
from ...generator.trust import is_enabled, trust_hash, trust_key, trust_record, trust_status
from ..findings import Finding, handler_finding, shown_path
from ..plugin_layout import DEFAULT_HOOKS
from ..rules import RULES, Severity
from ..targets import Target, layer_files, project_layers, stray_files
from .commands import needs_windows_command
from .places import home_of


def set_findings(target: Target, named: Sequence[Path]) -> Iterator[Finding]:
    """`named` holds all the files that the user asked about. A cause in any other layer is only a note."""
    stack = _stack(target)
    configs = {file.path: _settings(file) for file in stack if file.path.suffix == ".toml"}
    yield from _flag_findings(target, stack, configs, named)
    yield from _duplicates(target, stack, configs, named)
    yield from _placement_findings(target, stack)
    yield from _windows_support(target)
    yield from _unknown_servers(target, configs)
    yield from _trust(target, configs)


def _at(
    rule: str, path: Path, line: int, message: str, fix: str, severity: Severity | None = None
) -> Finding:
    return Finding(rule, severity or RULES[rule], path, line, message, fix)


def _stack(target: Target) -> list[HookFile]:
    """The target's files among those that Codex loads along with them, lowest precedence first."""
    own = {file.path: file for file in target.files}
    folders = [] if target.kind == "file" else [home_of(target)]
    if target.kind == "project" and target.files:
        folders += project_layers(target.root, target.files[-1].path.parents[1])
    stack = {}
    for folder in folders:
        with suppress(OSError):
            for path in layer_files(folder):
                stack[path] = own.get(path) or read_hook_file(path, target.version)
    return list((stack | own).values())


def _settings(file: HookFile) -> dict[str, Any]:
    with suppress(RecursionError):
        if file.root and not file.dropped:
            return dict(file.root.to_python())
    return {}


def _flag_findings(
    target: Target, stack: list[HookFile], configs: dict[Path, dict[str, Any]], named: Sequence[Path]
) -> Iterator[Finding]:
    files = {file.path: file for file in stack}
    for path, config in configs.items():
        if path in named and table(config, "features").get("codex_hooks"):
            line = line_of(files[path], "features", "codex_hooks")
            message = "codex_hooks is the old name of features.hooks"
            yield _at("deprecated-flag", path, line, message, "Remove it; hooks are on by default.")
    if target.handlers and (found := disabling_layer(configs)):
        path, flag = found
        line = line_of(files[path], "features", flag)
        is_ours = path in named or any(path.parent == file.path.parent for file in target.files)
        message = f"features.{flag} is false, so Codex runs no hooks"
        yield _at("hooks-disabled", path, line, message, "Remove this line.", None if is_ours else "note")


def _overlap(first: Handler, second: Handler) -> bool:
    """Whether some event is known to select both."""
    if first.matcher == second.matcher or any(matches_everything(h.matcher) for h in (first, second)):
        return True
    listed = [name for handler in (first, second) for name in exact_names(handler.matcher or "") or ()]
    subjects = EVENTS[first.event].subject_values or ("Bash", *TOOL_ALIASES, *listed)
    return any(selects_tool(first.matcher, name) and selects_tool(second.matcher, name) for name in subjects)


def _duplicates(
    target: Target, stack: list[HookFile], configs: dict[Path, dict[str, Any]], named: Sequence[Path]
) -> Iterator[Finding]:
    own, user_config = set(target.handlers), configs.get(home_of(target) / "config.toml", {})
    seen: dict[tuple[str, ...], list[Handler]] = {}
    for handler in (handler for file in stack for handler in file.handlers):
        if not is_enabled(trust_record(user_config, trust_key(handler))):
            continue
        what = (
            handler.label.strip(),
            handler.command_windows or "",
            json.dumps(handler.input, sort_keys=True),
        )
        earlier = seen.setdefault((handler.event, *what), [])
        # Looking back only so far keeps a huge file linear.
        twin = next((other for other in earlier[-20:] if _overlap(other, handler)), None)
        earlier.append(handler)
        if twin and (handler in own or twin in own):
            is_ours = twin.source in named and handler.source in named
            is_ours |= twin.source.parent == handler.source.parent
            message = f"this hook runs twice: {shown_path(twin.source)}:{twin.line} has the same one"
            severity: Severity = "warning" if is_ours else "note"
            yield handler_finding("duplicate-handler", handler, message, "Remove one.", severity=severity)


def _placement_findings(target: Target, stack: list[HookFile]) -> Iterator[Finding]:
    with_hooks = {file.path for file in stack if file.handlers}
    for file in target.files:
        if file.path.name == "config.toml" and {file.path, file.path.with_name("hooks.json")} <= with_hooks:
            message = "hooks.json beside it has hooks too; Codex runs both, and warns at each start"
            yield _at("mixed-formats", file.path, file.handlers[0].line, message, "Keep them in one file.")
        if not file.handlers and not file.problems and file.path.suffix != ".toml":
            yield _at(
                "no-hooks", file.path, 1, "this file declares no hooks", "Add some, or remove the file."
            )
    layer = target.root / ".codex" if target.kind == "project" else target.root
    strays = stray_files(layer) if target.kind in ("project", "home") and not target.handlers else []
    proper = layer / "hooks.json"
    if target.kind == "plugin" and not target.files:
        strays, proper = [proper] if proper.is_file() else [], layer / DEFAULT_HOOKS
    for path in strays:
        fix = f"Move the hooks to {shown_path(proper)}."
        yield _at("misplaced-file", path, 1, "Codex does not look for hooks in this file", fix)


def _windows_support(target: Target) -> Iterator[Finding]:
    is_declared = any(handler.command_windows for handler in target.handlers)
    for handler in target.handlers:
        if fault := needs_windows_command(handler, target):
            message = f'with no "commandWindows" this hook fails on Windows: {fault.message}'
            fix = 'Add "commandWindows"' + (", as others here have." if is_declared else " if that matters.")
            severity: Severity = "warning" if is_declared else "note"
            yield handler_finding("no-windows-command", handler, message, fix, severity=severity)
            if not is_declared:
                return


def _unknown_servers(target: Target, configs: dict[Path, dict[str, Any]]) -> Iterator[Finding]:
    # A plugin brings servers of its own, and the layers around a loose file are unknown.
    if target.kind in ("plugin", "file"):
        return
    servers = {name for config in configs.values() for name in table(config, "mcp_servers")}
    for handler in target.handlers:
        if handler.type == "mcp_tool" and handler.server not in servers:
            message = f"no config.toml seen from here has an MCP server called {quoted(handler.server)}"
            fix = "Add it under [mcp_servers], unless a plugin or another layer has it."
            yield handler_finding("unknown-mcp-server", handler, message, fix)


def _trust(target: Target, configs: dict[Path, dict[str, Any]]) -> Iterator[Finding]:
    config = configs.get(home_of(target) / "config.toml")
    if config is None or target.kind not in ("home", "project"):
        return
    waiting = [
        handler
        for handler in target.handlers
        if handler.type == "command"
        and all(
            trust_status(trust_record(config, trust_key(handler, source)), trust_hash(handler)) != "trusted"
            for source in (str(handler.source), os.path.realpath(handler.source))
        )
    ]
    if waiting:
        message = f"your Codex has not trusted {len(waiting)} of these hooks, and skips those in silence"
        fix = "Review them under /hooks in Codex; hookrig doctor tells more."
        yield _at("untrusted", waiting[0].source, waiting[0].line, message, fix)
