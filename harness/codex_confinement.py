"""The settings that keep the real Codex offline and its scripted commands inside the temporary project."""

import shutil
from pathlib import Path
from typing import Any

from ..generator.codex_config import table
from .errors import HarnessError
from .rpc import RpcProcess
from .sandbox import WINDOWS, Sandbox
from .sandbox_config import config_folders, merged_table, read_config, remove_servers

# The one bundled model that takes direct tool calls. Code mode uses Codex's default model.
DIRECT_MODEL = "gpt-5.5"
COMPACTION_TOKENS = 100_000

_confining_binaries: set[Path] = set()


def confining_settings(model_url: str, code_mode: bool) -> dict[str, Any]:
    """Settings for the command line, where they overrule every config.toml."""
    settings: dict[str, Any] = {
        "model_provider": "hookrig",
        "model_providers.hookrig": {
            "name": "hookrig",
            "base_url": f"{model_url}/v1",
            "stream_max_retries": 0,
        },
        "model_auto_compact_token_limit": COMPACTION_TOKENS,
        "approval_policy": "never",
        "approvals_reviewer": "user",
        "sandbox_mode": "workspace-write",
        "sandbox_workspace_write": {
            "writable_roots": [],
            "network_access": False,
            "exclude_slash_tmp": True,
            "exclude_tmpdir_env_var": True,
        },
        # The system's keyring holds the user's real credentials.
        "cli_auth_credentials_store": "file",
        "mcp_oauth_credentials_store": "file",
        # A login shell would read the machine's profile, and a snapshot of it takes time in every thread.
        "allow_login_shell": False,
        "features.shell_snapshot": False,
        "otel": {"exporter": "none", "trace_exporter": "none", "metrics_exporter": "none"},
        "notify": [],
    }
    if WINDOWS:
        settings["windows.sandbox"] = "unelevated"
    return settings if code_mode else settings | {"model": DIRECT_MODEL}


def remove_exec_rules(sandbox: Sandbox) -> None:
    """Codex runs a command that a rule allows outside its sandbox."""
    for folder in config_folders(sandbox):
        rules = folder / "rules"
        if rules.exists() and not folder.resolve().is_relative_to(sandbox.root):
            raise HarnessError(f"{folder} links to rules outside the sandbox; copy the folder instead")
        if rules.is_symlink():
            rules.unlink()
        elif rules.is_dir():
            shutil.rmtree(rules)


def remove_remote_servers(sandbox: Sandbox, own_url: str) -> None:
    """Codex connects to every MCP server that has an address. Only our own stand-ins may stay.

    A layer that only adjusts a server goes with it, since Codex refuses a server that it cannot reach.
    """
    for folder in config_folders(sandbox):
        servers = table(read_config(folder), "mcp_servers")
        urls = {name: table(servers, name).get("url") for name in servers}
        remote = [name for name, url in urls.items() if url and not str(url).startswith(f"{own_url}/")]
        remove_servers(sandbox, folder, remote)
    merged = merged_table(sandbox, "mcp_servers")
    orphans = [name for name in merged if not table(merged, name).keys() & {"command", "url"}]
    for folder in config_folders(sandbox):
        remove_servers(sandbox, folder, orphans)


def require_confinement(binary: Path, server: RpcProcess, sandbox: Sandbox) -> None:
    """Refuse to go on unless a command runs and cannot write outside the project. Tried once per binary."""
    if binary in _confining_binaries:
        return
    canary = sandbox.root / "canary"
    script = f"echo ran&& echo escaped> {Path('..', canary.name)}"
    command = ["cmd", "/c", script] if WINDOWS else ["sh", "-c", script]
    done = server.request("command/exec", {"command": command, "cwd": str(sandbox.project)})
    if canary.exists() or "ran" not in done["stdout"]:
        cause = "a command wrote outside the project" if canary.exists() else done["stderr"].strip()
        raise HarnessError(
            f"Codex's sandbox does not work on this machine ({cause}), so scripted commands are not run. "
            "On Linux, allow unprivileged user namespaces; or use the replay engine"
        )
    _confining_binaries.add(binary)
