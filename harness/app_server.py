"""Start `codex app-server`, offline."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import tomlkit

from .rpc import Message, RpcProcess

# Each of these two stops connections to the outside, and together they stop them all.
OFFLINE = {"analytics.enabled": False, "features.plugins": False}


def config_flags(settings: Mapping[str, Any]) -> list[str]:
    """The `-c` flags that lay `settings`, given by dotted key, over config.toml."""
    flags = []
    for key, value in settings.items():
        # Inside an array, tomlkit writes tables inline, as a flag needs them.
        holder = tomlkit.array()
        holder.append(value)
        flags += ["-c", f"{key}={holder.as_string()[1:-1]}"]
    return flags


def start_app_server(
    binary: Path,
    env: Mapping[str, str],
    cwd: Path,
    settings: Mapping[str, Any] | None = None,
    on_message: Callable[[Message | None], None] = lambda message: None,
) -> RpcProcess:
    """An initialised server; use it in a `with` block. It writes its state into `env`'s CODEX_HOME."""
    argv = [str(binary), *config_flags({**OFFLINE, **(settings or {})}), "app-server"]
    server = RpcProcess("Codex", argv, env, cwd, on_message)
    try:
        client = {"name": "hookrig", "version": "1"}
        server.request("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
    except BaseException:
        server.close()
        raise
    server.send({"method": "initialized"})
    return server


def list_hooks(server: RpcProcess, cwd: Path) -> Message:
    """Codex's own view of the hooks in force at `cwd`: `hooks`, `warnings` and `errors`."""
    listing: Message = server.request("hooks/list", {"cwds": [str(cwd)]})["data"][0]
    return listing
