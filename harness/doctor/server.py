"""Whether the context pack's MCP server is registered, shares the hooks' data, and starts."""

import time
from dataclasses import dataclass, field
from typing import Any

from ...generator.codex_config import table
from ...generator.hookfile import line_of
from ...generator.ownership import SERVER_ARGUMENTS, SERVER_NAME, is_our_server, our_server_script
from ...generator.server_entry import SERVER, SHARED_VARIABLES, passed_variables, split_data_root
from ...generator.trust import is_enabled
from ...hooks.context.data import data_root
from ..errors import HarnessError
from ..findings import Finding
from ..mcp_client import shake_hands
from ..rpc import RpcProcess
from ..rules import Severity
from ..sandbox import Sandbox
from .reinstall import install_line
from .sources import Setup


@dataclass
class ServerCheck:
    registered: bool
    starts: bool = False
    start_ms: int | None = None
    tools: list[str] = field(default_factory=list)


def check_server(setup: Setup, sandbox: Sandbox) -> tuple[ServerCheck, list[Finding]]:
    entry, line = table(setup.config, *SERVER), line_of(setup.config_file, *SERVER)
    check, findings = ServerCheck(is_our_server(entry) or bool(our_server_script(entry))), []
    reinstall = f"Run: {install_line(setup, 'context')}"

    def report(
        rule: str, message: str, fix: str, severity: Severity = "error", detail: str | None = None
    ) -> None:
        findings.append(Finding(rule, severity, setup.home.config_file, line, message, fix, detail=detail))

    if not check.registered:
        state = "is another program than ours" if entry else "is not registered"
        report("server-missing", f"the MCP server {SERVER_NAME} {state}", reinstall)
        return check, findings
    if not is_enabled(entry):
        report("server-disabled", f"the MCP server {SERVER_NAME} is switched off", "Remove enabled = false.")
    for name in SHARED_VARIABLES:
        if name not in passed_variables(entry) and name not in table(entry, "env"):
            message = f"env_vars lacks {name}, so the server and the hooks may keep separate data"
            report("split-data-root", message, reinstall, "warning")
    for name in split_data_root(entry, setup.home):
        message = f"`env` sets {name} for the server alone, so it and the hooks keep separate data"
        report("split-data-root", message, f"Remove it there, and set {name} where you start Codex.")
    try:
        data_root()
    except ValueError as error:
        report("bad-data-root", str(error), "Correct it where you start Codex.")
    try:
        _start(entry, setup, sandbox, check)
    except HarnessError as error:
        fix = reinstall
        if "cwd" in entry or (entry.get("args") or [])[len(SERVER_ARGUMENTS) :]:
            fix = f"Check what you added under `cwd` and `args`, which install keeps. {reinstall}"
        report("server-fails", f"the MCP server {SERVER_NAME} does not start", fix, detail=str(error))
    return check, findings


def _start(entry: dict[str, Any], setup: Setup, sandbox: Sandbox, check: ServerCheck) -> None:
    program = our_server_script(entry) or entry.get("command")
    argv = [str(word) for word in (program, *(entry.get("args") or ()))]
    cwd = setup.cwd / str(entry["cwd"]) if "cwd" in entry else sandbox.cwd
    started = time.perf_counter()
    # The table's own `env` is left out, since it could point the server at the user's data.
    with RpcProcess(SERVER_NAME, argv, sandbox.env, cwd) as server:
        shake_hands(server)
        check.tools = [tool["name"] for tool in server.request("tools/list", {}, 30)["tools"]]
        check.starts, check.start_ms = True, round((time.perf_counter() - started) * 1000)
