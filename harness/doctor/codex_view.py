"""Ask the real Codex which hooks it loads, without letting it near the user's home or the network.

Codex writes its state into CODEX_HOME as it starts, and settings can send it elsewhere on disk or
to a telemetry collector. So it gets a stand-in home, and its server only what decides about hooks.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from ...generator.codex_config import table
from ...generator.trust import STATE, key_source
from ..app_server import OFFLINE, config_flags, list_hooks, start_app_server
from ..errors import HarnessError
from ..launch import launch
from ..sandbox import Sandbox
from .sources import Setup

_SETTINGS = ("hooks", "projects", "project_root_markers")
_LEADING_ELSEWHERE = ("otel", "log_dir", "sqlite_home", "cli_auth_credentials_store")


@dataclass(frozen=True)
class Listing:
    # The entries of `hooks/list` by trust key, with the real home's paths.
    hooks: dict[str, dict[str, Any]]
    warnings: list[str]


def ask_codex(codex: Path, setup: Setup, sandbox: Sandbox) -> Listing:
    """Raises HarnessError, in Codex's words, when Codex refuses the settings."""
    real, stand_in = setup.home_folder, sandbox.codex_home
    if setup.config and (refusal := _refusal_of_settings(codex, setup.config, sandbox)):
        raise HarnessError(refusal.replace(str(stand_in), str(real)))
    if setup.home.hooks_file.is_file():
        shutil.copyfile(setup.home.hooks_file, stand_in / "hooks.json")
    config = {key: setup.config[key] for key in _SETTINGS if key in setup.config}
    if state := table(config, *STATE):
        moved = {_moved(key, real, stand_in): record for key, record in state.items()}
        config["hooks"] = config["hooks"] | {"state": moved}
    config["mcp_servers"] = _placeholders(table(setup.config, "mcp_servers"))
    (stand_in / "config.toml").write_bytes(tomlkit.dumps(config).encode())
    # With the flag off Codex lists nothing, and the other obstacles would stay hidden.
    with start_app_server(codex, sandbox.env, sandbox.temp, {"features.hooks": True}) as server:
        answer = list_hooks(server, setup.cwd)
    for error in answer["errors"]:
        raise HarnessError(error["message"].replace(str(stand_in), str(real)))
    hooks = {
        _moved(hook["key"], stand_in, real): hook
        for hook in answer["hooks"]
        # Seen from the stand-in, the real ~/.codex can pass for a project's.
        if Path(hook["sourcePath"]).parent.resolve() != real.resolve()
    }
    return Listing(hooks, [warning.replace(str(stand_in), str(real)) for warning in answer["warnings"]])


def _placeholders(servers: dict[str, Any]) -> dict[str, Any]:
    """Servers that lead nowhere. A project may override single keys of one, and Codex refuses those alone."""
    return {
        name: {"url" if "url" in table(servers, name) else "command": "hookrig-placeholder", "enabled": False}
        for name in servers
    }


def _refusal_of_settings(codex: Path, config: dict[str, Any], sandbox: Sandbox) -> str | None:
    """One bad setting of any kind stops Codex. `features list` loads them all, and acts on none."""
    settings = {key: value for key, value in config.items() if key not in _LEADING_ELSEWHERE}
    (sandbox.codex_home / "config.toml").write_bytes(tomlkit.dumps(settings).encode())
    argv = [str(codex), *config_flags(OFFLINE), "features", "list"]
    output = launch(argv, b"", sandbox.temp, sandbox.env, 60)
    cause = output.stderr.partition("Caused by:")[2].partition("Stack backtrace:")[0]
    # The files that the settings name are not in the stand-in home.
    return None if not output.exit_code or "(os error" in cause else " ".join(cause.split())


def _moved(key: str, old: Path, new: Path) -> str:
    source = key_source(key)
    return f"{new / Path(source).name}{key[len(source) :]}" if Path(source).parent == old else key
