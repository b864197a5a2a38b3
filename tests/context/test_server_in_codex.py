"""The real Codex calls every tool. HOOKRIG_CODEX chooses the binary."""

import subprocess
from contextlib import closing
from queue import SimpleQueue

import psutil
import pytest
from context_client import PATIENCE, SERVER, is_gone, posix_only, wait_until
from context_client import sandbox as sandbox
from every_tool import page as page
from every_tool import tour

from hookrig.harness import Rig
from hookrig.harness.app_server import OFFLINE, config_flags, start_app_server
from hookrig.harness.codex_binary import codex_version, find_codex
from hookrig.harness.codex_confinement import confining_settings
from hookrig.harness.codex_items import call_item, item_text
from hookrig.harness.model_server import ModelServer, assistant_message
from hookrig.harness.scenario import McpCall

both_modes = pytest.mark.parametrize("code_mode", [False, True], ids=["direct", "code mode"])
DAEMON = """import os, subprocess, sys, time
daemon = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"], start_new_session=True)
open(f"{daemon.pid}.pid", "w").close()
time.sleep(99)"""


class Model:
    """The scripted model, and the settings that point Codex at it and at our server."""

    def __init__(self, sandbox, code_mode=False, approved=True):
        self.sandbox, self.code_mode, self.requests = sandbox, code_mode, SimpleQueue()
        self.server = ModelServer(self.requests.put, lambda *_: None)
        ours = {"command": SERVER[0], "args": SERVER[1:], "env_vars": ["CODEX_HOME"], "required": True}
        ours |= {"default_tools_approval_mode": "approve"} if approved else {}
        self.settings = confining_settings(self.server.url, code_mode)
        self.settings["mcp_servers"] = {"context-mode": ours}
        self.request = None

    def start(self, tool, arguments):
        call = McpCall("context-mode", tool, arguments, None, code_mode=self.code_mode)
        (self.request or self.requests.get(timeout=PATIENCE)).answer(call_item(call, self.sandbox))

    def call(self, tool, arguments):
        self.start(tool, arguments)
        self.request = self.requests.get(timeout=PATIENCE)
        return item_text([item for item in self.request.body["input"] if "output" in item][-1])

    def codex_exec(self):
        command = [find_codex(), *config_flags(OFFLINE | self.settings), "exec", "Go."]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self.process = subprocess.Popen(command, env=self.sandbox.env, cwd=self.sandbox.cwd, **streams)

    def finish(self):
        self.request.answer(assistant_message("Done."))
        assert self.process.wait(PATIENCE) == 0

    def close(self):
        if process := getattr(self, "process", None):
            process.kill()
            process.wait()
        self.server.close()


@both_modes
def test_app_server_calls_every_tool(sandbox, page, code_mode):
    with Rig(sandbox, "codex", code_mode=code_mode) as rig:
        rig.serve("context-mode", SERVER)
        for tool, arguments, expected in tour(sandbox.project, page):
            assert expected in rig.mcp("context-mode", tool, arguments).tool_output


@both_modes
def test_exec_calls_every_tool(sandbox, page, code_mode):
    with closing(Model(sandbox, code_mode)) as model:
        model.codex_exec()
        for tool, arguments, expected in tour(sandbox.project, page):
            assert expected in model.call(tool, arguments)
        model.finish()


def test_codex_still_asks_before_code_runs(sandbox):
    with closing(Model(sandbox, approved=False)) as model:
        model.codex_exec()
        assert "exit code" not in model.call(
            "ctx_execute", {"language": "python", "code": "open('ran', 'w')"}
        )
        assert "Project index" in model.call("ctx_stats", {})
        model.finish()
    assert not (sandbox.project / "ran").exists()


def test_resumed_forked_subagent_and_ephemeral_threads(sandbox):
    def is_known(rig):
        return f"This thread ({rig.thread_id})" in rig.mcp("context-mode", "ctx_stats").tool_output

    with Rig(sandbox, "codex") as rig:
        rig.serve("context-mode", SERVER)
        assert is_known(rig)
        for source in ("resume", "fork"):
            rig.start(source)
            assert is_known(rig)
        rig.subagent("Look around.")
        assert is_known(rig)
        rig.start(ephemeral=True)
        assert "ephemeral" in rig.mcp("context-mode", "ctx_stats").tool_output


@posix_only
@pytest.mark.parametrize("end", ["interrupt", "exit"])
def test_a_running_daemon_ends_with_the_turn_or_with_codex(sandbox, end):
    if end == "interrupt" and codex_version(find_codex()) < (0, 177, 4):
        pytest.skip("this Codex sends no cancellation; name a newer one in HOOKRIG_CODEX")
    with (
        closing(Model(sandbox)) as model,
        start_app_server(find_codex(), sandbox.env, sandbox.cwd, model.settings) as codex,
    ):
        thread = codex.request("thread/start", {"cwd": str(sandbox.cwd)})["thread"]["id"]
        turn = codex.request("turn/start", {"threadId": thread, "input": [{"type": "text", "text": "Go."}]})
        model.start("ctx_execute", {"language": "python", "code": DAEMON})
        daemon = psutil.Process(int(wait_until(lambda: next(sandbox.project.glob("*.pid"), None)).stem))
        server = daemon.parents()[2]
        if end == "interrupt":
            codex.request("turn/interrupt", {"threadId": thread, "turnId": turn["turn"]["id"]})
        else:
            codex.close(grace=PATIENCE)
        wait_until(lambda: is_gone(daemon))
        assert end == "exit" or not is_gone(server)
