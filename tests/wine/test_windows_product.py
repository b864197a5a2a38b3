"""The whole product on Windows, as far as it needs no PowerShell. `nox -s wine` runs this under Wine."""

import json
import os
import sys
from contextlib import suppress

import psutil
import pytest
from command_line import hookrig_json, lasting_python, run_hookrig

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows, or `nox -s wine`")

CONFIG = b"# mine\r\n[analytics]\r\nenabled = false\r\n[features]\r\nplugins = false\r\n"
DETACH_AND_WAIT = """
import subprocess, sys, time
flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], creationflags=flags)
print(f"child={child.pid};", flush=True)
time.sleep(300)
"""


@pytest.fixture
def hookrig_layout():
    return "unicode"


@pytest.fixture
def sandbox(hookrig):
    return hookrig.sandbox


@pytest.fixture
def call(hookrig):
    hookrig.sandbox.env["PATH"] = os.path.dirname(sys.executable) + os.pathsep + hookrig.sandbox.env["PATH"]
    hookrig.serve("context-mode", [sys.executable, "-I", "-m", "hookrig.context"])
    return lambda tool, **arguments: hookrig.mcp("context-mode", tool, arguments).tool_output


def test_generated_hooks_pass_lint(sandbox):
    run_hookrig(sandbox, "generate", "--pack=sophia", "--pack=context", "--output=hooks.json")
    assert json.loads((sandbox.cwd / "hooks.json").read_bytes())["hooks"]["Stop"]
    findings = hookrig_json(sandbox, "lint", "hooks.json")["findings"]
    assert [finding for finding in findings if finding["severity"] != "note"] == []


def test_codex_trusts_what_install_writes_and_uninstall_restores_every_byte(sandbox):
    pytest.importorskip("codex_cli_bin")
    config = sandbox.codex_home / "config.toml"
    config.write_bytes(CONFIG)
    run_hookrig(sandbox, "install", "--pack=sophia", "--pack=context", "--trust", python=lasting_python())
    assert "Codex will run 10 of 10 hooks" in run_hookrig(sandbox, "doctor").stdout
    run_hookrig(sandbox, "uninstall")
    assert config.read_bytes() == CONFIG
    assert not (sandbox.codex_home / "hooks.json").exists()


def test_an_execution_keeps_its_text_and_exit_code(call):
    reply = call("ctx_execute", language="python", code="import os; print(os.getcwd()); raise SystemExit(3)")
    assert "exit code: 3" in reply
    assert "attività项目" in reply


def test_a_timeout_ends_a_detached_child(call):
    reply = call("ctx_execute", language="python", code=DETACH_AND_WAIT, timeout=10_000)
    assert "timeout" in reply
    pid = int(reply.partition("child=")[2].partition(";")[0])
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).wait(30)
    assert not psutil.pid_exists(pid)


def test_an_indexed_folder_is_found_and_then_purged(call, sandbox):
    (sandbox.project / "più.md").write_text("# Okapi\r\n\r\n它生活在森林里。\r\n", encoding="utf-16")
    call("ctx_index", path=".")
    assert "它生活在森林里" in call("ctx_search", queries=["森林"])
    call("ctx_purge", confirm=True, scope="project")
    assert "它生活在森林里" not in call("ctx_search", queries=["森林"])
