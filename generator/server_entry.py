"""The context pack's `[mcp_servers.context-mode]` table in config.toml."""

import os
from pathlib import Path
from typing import Any

from . import toml_edits
from .codex_config import CodexHome, table
from .errors import Refusal
from .ownership import SERVER_ARGUMENTS, SERVER_NAME, is_node_server, is_our_server
from .pack_hooks import path_text

SERVER = ("mcp_servers", SERVER_NAME)
# Hooks inherit these, but Codex keeps them from a server unless asked. They decide the data root.
SHARED_VARIABLES = ("CODEX_HOME", "CONTEXT_MODE_DIR")
# Every other key of the table is the user's.
OUR_KEYS = ("command", "args", "env_vars")


def server_entry(config: str | None) -> dict[str, Any]:
    return table(toml_edits.parse(config or ""), *SERVER)


def register_server(config: str, python: Path) -> str:
    entry = server_entry(config)
    if entry and not is_our_server(entry) and not is_node_server(entry):
        raise Refusal(
            f"config.toml already has a different server under [mcp_servers.{SERVER_NAME}]. "
            "Rename or remove that table, then install again."
        )
    passed = passed_variables(entry)
    values = {
        "command": path_text(python),
        "args": entry["args"] if is_our_server(entry) else SERVER_ARGUMENTS,
        "env_vars": passed + [name for name in SHARED_VARIABLES if name not in passed],
    }
    return toml_edits.set_values(config, {(*SERVER, key): value for key, value in values.items()})


def unregister_server(config: str, displaced: dict[str, Any]) -> str:
    """`displaced` holds what OUR_KEYS were before install, if the table was there."""
    entry = server_entry(config)
    if not is_our_server(entry):
        return config
    if not displaced:
        return toml_edits.delete_keys(config, [SERVER])
    config = toml_edits.delete_keys(config, [(*SERVER, key) for key in OUR_KEYS if key not in displaced])
    return toml_edits.set_values(config, {(*SERVER, key): value for key, value in displaced.items()})


def passed_variables(entry: dict[str, Any]) -> list[Any]:
    names = entry.get("env_vars")
    return names if isinstance(names, list) else []


def data_folder(home: CodexHome) -> Path:
    """The context pack's data root, for a Codex that is started from this environment with `home`."""
    return Path(os.environ.get("CONTEXT_MODE_DIR") or home.path / SERVER_NAME)


def split_data_root(entry: dict[str, Any], home: CodexHome) -> list[str]:
    """The variables that the table's `env` fixes to something other than what the hooks see."""
    seen = {"CODEX_HOME": home.path, "CONTEXT_MODE_DIR": data_folder(home)}
    fixed = table(entry, "env")
    return [
        name
        for name, value in seen.items()
        if fixed.get(name) and os.path.realpath(str(fixed[name])) != os.path.realpath(value)
    ]
