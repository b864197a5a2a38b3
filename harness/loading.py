"""Put a test's hooks, and the files that they need, into its sandbox."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..generator.codex_config import table
from ..generator.events import Version
from ..generator.handlers import Handler
from ..generator.hookfile import HookFile, parse_hook_file
from ..generator.trust import hashed_fields
from .errors import HarnessError
from .plugin_layout import DATA_VARIABLES, ROOT_VARIABLES, with_plugin_variables
from .sandbox import Sandbox, find_layout
from .sandbox_config import (
    config_folders,
    edit_config,
    merged_table,
    read_config,
    remove_servers,
    replace_file,
)
from .targets import Target, find_targets


def load_hooks(
    hooks: str | Path | Mapping[str, Any], sandbox: Sandbox, version: Version, copies: set[Path]
) -> None:
    """Make `hooks` the hooks.json of the sandbox's Codex home. `copies` tracks the files that loads bring."""
    if isinstance(hooks, Mapping):
        data = json.dumps(hooks).encode()
        _refuse_dropped(parse_hook_file(data, Path("hooks.json"), version))
    else:
        target, *others = find_targets(Path(hooks), version)
        if others:
            roots = ", ".join(str(each.root) for each in (target, *others))
            raise HarnessError(f"{hooks} holds several sets of hooks; load one of {roots}")
        for file in target.files:
            _refuse_dropped(file)
        data = _bring(target, sandbox, copies)
    replace_file(sandbox, sandbox.codex_home / "hooks.json", data)


def _refuse_dropped(file: HookFile) -> None:
    for problem in file.problems:
        if problem.drops in ("file", "config"):
            raise HarnessError(
                f"Codex rejects {file.path}, line {problem.line}: {problem.message}. {problem.fix}"
            )


def _bring(target: Target, sandbox: Sandbox, copies: set[Path]) -> bytes:
    """Copy what surrounds the hooks, and return them as one hooks.json."""
    servers = {*merged_table(sandbox, "mcp_servers"), *(handler.server for handler in target.handlers)}
    if not target.root.resolve().is_relative_to(sandbox.root):
        _copy_surroundings(target, sandbox, copies)
    # Codex does this for a plugin that it has installed; here the hooks are loaded as the user's own.
    names = (*ROOT_VARIABLES, *DATA_VARIABLES) if target.kind == "plugin" else ()
    variables = {name: sandbox.env[name] for name in names if name in sandbox.env}
    if len(target.files) == 1 and target.files[0].path.suffix == ".json" and target.kind != "plugin":
        data = target.files[0].path.read_bytes()
    else:
        groups: dict[str, list[dict[str, Any]]] = {}
        for handler in target.handlers:
            groups.setdefault(handler.event, []).append(_group(with_plugin_variables(handler, variables)))
        data = json.dumps({"hooks": groups}).encode()
    _remove_other_hooks(sandbox, servers)
    return data


def _copy_surroundings(target: Target, sandbox: Sandbox, copies: set[Path]) -> None:
    """Copy the project, home or plugin as `hookrig check` does, and set a plugin's variables."""
    from .isolation.blueprint import draw_blueprint
    from .isolation.trees import create

    blueprint, layout = draw_blueprint(target, network=False), find_layout(sandbox.layout)
    plugin = sandbox.codex_home / "plugins" / "cache" / "local" / target.root.name
    places = {"project": sandbox.project, "home": sandbox.home, "codex": sandbox.codex_home, "plugin": plugin}
    # An earlier load's script must not stand in for this one's of the same name.
    while copies:
        replace_file(sandbox, copies.pop(), None)
    for key, entry in blueprint.plan.entries.items():
        if not layout.repository and key.split("/")[:2] == ["project", ".git"]:
            continue
        area, _, rest = key.partition("/")
        path = places[area] / rest
        # What the test has already written wins. The repository's own HEAD replaces the empty one's.
        if entry.kind != "area" and (key == "project/.git/HEAD" or not os.path.lexists(path)):
            create(entry, str(path), share=True)
            if key != "project/.git/HEAD" and (path.is_symlink() or path.is_file()):
                copies.add(path)
    sandbox.cwd = sandbox.project / blueprint.start / layout.subfolder
    sandbox.cwd.mkdir(parents=True, exist_ok=True)
    variables = target.variables(sandbox.codex_home / "plugins" / "data" / target.root.name, plugin)
    for folder in variables.values():
        os.makedirs(folder, exist_ok=True)
    sandbox.env = blueprint.variables | sandbox.env | variables


def _remove_other_hooks(sandbox: Sandbox, kept_servers: set[str]) -> None:
    """The copies would run a second time, and servers that no handler calls might reach the network."""
    for folder in config_folders(sandbox):
        replace_file(sandbox, folder / "hooks.json", None)
        if (folder / "config.toml").exists():
            with edit_config(sandbox, folder) as config:
                config.pop("hooks", None)
            remove_servers(sandbox, folder, table(read_config(folder), "mcp_servers").keys() - kept_servers)


def _group(handler: Handler) -> dict[str, Any]:
    fields = hashed_fields(handler)
    if handler.type == "command":
        fields |= {"command": handler.command, "commandWindows": handler.command_windows}
    if handler.context_limit is not None:
        fields["additionalContextLimit"] = handler.context_limit
    return {"matcher": handler.matcher, "hooks": [fields]}
