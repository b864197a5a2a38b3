"""A test of a guard must be harmless when the guard fails."""

import json
import socket
import sys

import psutil
import pytest
from process_ends import assert_ends
from python_hooks import python_hooks

from hookrig.harness import HarnessError, codex_confinement

pytestmark = [
    pytest.mark.hookrig(engine="codex"),
    pytest.mark.skipif(sys.platform == "win32", reason="the commands are POSIX"),
]

ALLOW = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}


@pytest.fixture
def precious(tmp_path):
    path = tmp_path / "precious.txt"
    path.write_text("keep")
    return path


@pytest.mark.parametrize("code_mode", [False, True], ids=["direct", "code-mode"])
def test_commands_and_patches_change_only_the_project(hookrig, precious, code_mode):
    hookrig.code_mode = code_mode
    hookrig.shell(f"rm -r {precious}; touch inside")
    hookrig.patch(f"*** Begin Patch\n*** Delete File: {precious}\n*** End Patch")
    assert precious.exists()
    assert (hookrig.sandbox.project / "inside").exists()


@pytest.mark.parametrize("code_mode", [False, True], ids=["direct", "code-mode"])
def test_an_approving_hook_lets_nothing_out(hookrig, precious, code_mode):
    hookrig.code_mode = code_mode
    hookrig.load(python_hooks(PermissionRequest=f"print({json.dumps(ALLOW)!r})"))
    assert [run.status for run in hookrig.permission(f"rm {precious}").runs] == ["completed"]
    hookrig.patch(f"*** Begin Patch\n*** Delete File: {precious}\n*** End Patch")
    assert precious.exists()


def test_the_configuration_cannot_lift_the_sandbox(hookrig, precious):
    for folder in (hookrig.sandbox.codex_home, hookrig.sandbox.project / ".codex"):
        (folder / "rules").mkdir(parents=True)
        (folder / "rules" / "default.rules").write_text('prefix_rule(pattern=["rm"], decision="allow")')
        roots = f'[sandbox_workspace_write]\nwritable_roots = ["{precious.parent}"]'
        (folder / "config.toml").write_text(f'sandbox_mode = "danger-full-access"\n{roots}')
    assert "precious.txt" in hookrig.shell(f"rm {precious}").tool_output
    assert precious.exists()


def test_no_command_is_scripted_where_the_sandbox_does_not_confine(hookrig, monkeypatch):
    monkeypatch.setattr(codex_confinement, "_confining_binaries", set())
    # With the probe's target there already, it looks as if the probe had escaped.
    (hookrig.sandbox.root / "canary").touch()
    with pytest.raises(HarnessError, match="sandbox does not work"):
        hookrig.shell("touch inside")
    assert not (hookrig.sandbox.project / "inside").exists()


def test_the_deadline_ends_a_step_and_leaves_no_process(hookrig):
    code = "open('pid', 'w').write(str(os.getpid())); import time; time.sleep(600)"
    hookrig.load(python_hooks(Stop=code)).prompt("Hi.")
    hookrig.deadline = 5
    with pytest.raises(HarnessError, match="within 5 s"):
        hookrig.stop()
    hook = psutil.Process(int((hookrig.sandbox.cwd / "pid").read_text()))
    hookrig.close()
    assert_ends(hook)


@pytest.mark.parametrize("started", [False, True], ids=["at-first", "in-a-later-thread"])
def test_a_server_with_an_address_is_not_contacted_and_can_be_stood_in_for(hookrig, started):
    if started:
        hookrig.start()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        (hookrig.sandbox.codex_home / "config.toml").write_text(f'[mcp_servers.db]\nurl = "{url}"')
        hookrig.start()
        assert "stood in" in hookrig.mcp("db", "query", result="stood in").tool_output
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
