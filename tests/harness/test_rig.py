"""The public steps. Each test runs on both engines."""

import json
import sys
from pathlib import Path

import psutil
import pytest
import tomlkit
from process_ends import assert_ends
from python_hooks import python_handler, python_hooks

from hookrig.generator.events import NEWEST_VERSION
from hookrig.generator.hookfile import read_hook_file
from hookrig.generator.trust import trust_hash
from hookrig.harness import HarnessError
from hookrig.harness.codex_binary import codex_version, find_codex
from hookrig.harness.lint import lint_targets
from hookrig.harness.rpc import RpcProcess
from hookrig.harness.sandbox_config import set_config
from hookrig.harness.targets import find_targets
from hookrig.hooks.rollout_calls import calls_since

ECHO_SERVER = [sys.executable, "-I", "-S", Path(__file__).parents[1] / "support" / "echo_server.py"]
SAY = "print(json.dumps({{'systemMessage': str({})}}))".format
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.fixture(params=["replay", pytest.param("codex", marks=pytest.mark.host)])
def rig(request, hookrig):
    hookrig.engine = request.param
    return hookrig


def test_a_step_returns_its_own_runs_and_implies_the_rest(rig):
    rig.load(python_hooks(SessionStart="", UserPromptSubmit="", PreToolUse="", Stop=""))
    assert [run.event for run in rig.mcp("db", "query").runs] == ["PreToolUse"]
    assert [run.event for run in rig.prompt("Next.").runs] == ["UserPromptSubmit"]
    implied = ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "UserPromptSubmit"]
    assert [run.event for run in rig.history] == implied


def test_context_reaches_the_model_and_a_warning_does_not(rig):
    reply = {"systemMessage": "a private note", "hookSpecificOutput": {"hookEventName": "UserPromptSubmit"}}
    reply["hookSpecificOutput"]["additionalContext"] = "for the model"
    result = rig.load(python_hooks(UserPromptSubmit=f"print({json.dumps(reply)!r})")).prompt("Hello.")
    assert (result.context, result.warnings) == ("for the model", "a private note")
    assert result.model_received("for the model")
    assert not result.model_received("a private note")


def test_oversized_context_loses_its_middle(rig):
    result = rig.load(
        python_hooks(UserPromptSubmit="print('HEAD', 'x' * 9000, 'MIDDLE', 'x' * 9000, 'TAIL')")
    ).prompt("Hi.")
    assert [result.model_received(word) for word in ("HEAD x", "x MIDDLE", "x TAIL")] == [True, False, True]


def test_a_patch_is_applied_before_its_hook_runs(rig):
    (rig.sandbox.project / "a.txt").write_bytes(b"one\ntwo\n")
    rig.load(python_hooks(PostToolUse=SAY("open('b/c.txt').read().split()")))
    result = rig.patch(
        "*** Begin Patch\n*** Update File: a.txt\n*** Move to: b/c.txt\n@@ one\n-two\n+2\n*** End Patch"
    )
    assert result.warnings == "['one', '2']"
    assert result.written == ["<project>/a.txt", "<project>/b/c.txt"]


def test_files_that_a_hook_wrote_are_listed_without_those_of_codex(rig):
    rig.load(python_hooks(SessionStart="open(os.path.expanduser('~/log.txt'), 'w').close()"))
    assert rig.start().written == ["<home>/log.txt"]


def test_a_resumed_thread_keeps_its_id_and_a_fork_does_not(rig):
    rig.load(python_hooks(SessionStart=SAY("payload['source'] + ' ' + payload['session_id']")))
    first = rig.start().warnings.split()[1]
    rig.start()
    assert rig.start("resume", thread=first).warnings == f"resume {first}"
    assert rig.start("fork").warnings == f"fork {rig.thread_id}" != f"fork {first}"


def test_the_transcript_exists_unless_the_thread_is_ephemeral(rig):
    code = (
        "payload['transcript_path'] and json.loads(open(payload['transcript_path'], 'rb').readline())['type']"
    )
    rig.load(python_hooks(SessionStart=SAY(code)))
    assert rig.start().warnings == "session_meta"
    assert rig.start(ephemeral=True).warnings == "None"


@pytest.mark.parametrize("code_mode", [False, True], ids=["direct", "code-mode"])
def test_a_subagent_takes_the_steps_until_it_stops(rig, code_mode):
    rig.code_mode = code_mode
    rig.load(python_hooks(PreToolUse=SAY("'agent_id' in payload"), SubagentStop="", Stop=""))
    rig.subagent("Count.")
    assert rig.patch("*** Begin Patch\n*** Add File: a\n+a\n*** End Patch").warnings == "True"
    assert [run.event for run in rig.stop().runs + rig.stop().runs] == ["SubagentStop", "Stop"]


def test_a_blocked_stop_leaves_the_turn_open(rig):
    rig.load(
        python_hooks(Stop="payload['stop_hook_active'] or (print('Test it.', file=sys.stderr), sys.exit(2))")
    )
    first, second = rig.stop(), rig.stop()
    assert (first.blocked, first.feedback, second.blocked) == (True, "Test it.", False)


def test_a_stop_hook_that_never_lets_go_is_named(rig):
    rig.load(python_hooks(Stop="print('No.', file=sys.stderr); sys.exit(2)")).prompt("One.")
    with pytest.raises(HarnessError, match="stop_hook_active"):
        rig.prompt("Two.")


def test_a_real_server_answers_its_calls(rig):
    result = rig.serve("my-echo", ECHO_SERVER).mcp("my-echo", "echo", {"a": 1})
    assert 'got {"a": 1}' in result.tool_output


def test_a_project_overrides_single_keys_of_a_server(rig):
    rig.serve("echo", ECHO_SERVER)
    (rig.sandbox.project / ".codex").mkdir()
    (rig.sandbox.project / ".codex" / "config.toml").write_text("mcp_servers.echo.tool_timeout_sec = 99")
    trusted = {str(rig.sandbox.project): {"trust_level": "trusted"}}
    set_config(rig.sandbox, "projects", value=trusted)
    assert 'got {"a": 1}' in rig.mcp("echo", "echo", {"a": 1}).tool_output


def test_an_override_of_a_remote_server_does_not_stop_codex(rig):
    set_config(rig.sandbox, "mcp_servers", "remote", value={"url": "unused", "enabled": False})
    set_config(rig.sandbox, "projects", value={str(rig.sandbox.project): {"trust_level": "trusted"}})
    (rig.sandbox.project / ".codex").mkdir()
    (rig.sandbox.project / ".codex" / "config.toml").write_text("mcp_servers.remote.tool_timeout_sec = 99")
    assert rig.load(python_hooks(SessionStart="print('up')")).start().context == "up"


@pytest.mark.parametrize(
    ("server", "tool", "name"),
    [("my.db-1", "run-it.città", "mcp__my_db_1__run_it_citt_"), ("mcp__db_", "_x_", "mcp__db__x_")],
)
def test_hooks_and_the_rollout_reader_name_a_tool_alike(rig, server, tool, name):
    rig.load(python_hooks(PreToolUse=SAY("payload['tool_name']")))
    assert rig.mcp(server, tool).warnings == name
    rig.stop()
    (rollout,) = rig.sandbox.codex_home.glob("sessions/**/*.jsonl")
    assert [call.tool for call in calls_since(str(rollout), 0)[0]] == [name]


@posix
def test_a_hook_finds_the_rg_of_codex(rig):
    rig.load(python_hooks(SessionStart="import shutil; print(shutil.which('rg'))"))
    assert Path(rig.start().context).parent.name == "codex-path"


@pytest.mark.hookrig(engine="replay")
def test_loading_keeps_each_trust_hash(hookrig, tmp_path):
    handlers = [
        {"type": "command", "command": "a", "statusMessage": "Checking"},
        {"type": "command", "command": "b", "async": True, "onFailure": "continue"},
    ]
    original = tmp_path / "config.toml"
    original.write_text(tomlkit.dumps({"hooks": {e: [{"hooks": handlers}] for e in ("Stop", "SessionEnd")}}))
    hookrig.codex_version = NEWEST_VERSION
    hookrig.load(original)
    before, after = (
        sorted(map(trust_hash, read_hook_file(path, NEWEST_VERSION).handlers))
        for path in (original, hookrig.sandbox.codex_home / "hooks.json")
    )
    assert len(before) == 4
    assert after == before


ODD_SERVER = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    for odd in ([1], {}, True, None):
        print(json.dumps({"id": odd, "error": {"message": "not for this request"}}))
    print("[" * 100_000)
    reply = json.loads(sys.argv[1]) if message["method"] == "tools/call" else {"result": {}}
    print(json.dumps({"id": message.get("id"), **reply}), flush=True)
"""


@pytest.mark.hookrig(engine="replay")
@pytest.mark.parametrize(
    ("reply", "output"),
    [
        ({"result": {"content": [{"type": "text", "text": "heard"}]}, "error": None}, "heard"),
        ({"error": "plain text"}, "refused tools/call: plain text"),
        ({}, "neither a result nor an error"),
        *(
            ({"result": odd}, "no tool result")
            for odd in (None, {"content": "x"}, {"content": [{"text": 1}]})
        ),
    ],
)
def test_a_server_that_breaks_the_protocol_gets_a_plain_error(hookrig, reply, output):
    hookrig.serve("odd", [sys.executable, "-I", "-S", "-c", ODD_SERVER, json.dumps(reply)])
    assert output in hookrig.mcp("odd", "tool").tool_output


@pytest.mark.hookrig(engine="codex")
def test_lint_knows_whether_an_mcp_hook_works_when_a_subagent_stops(hookrig):
    groups = [{"hooks": [{"type": "mcp_tool", "server": "echo", "tool": "reply"}]}]
    hookrig.serve("echo", ECHO_SERVER).load({"hooks": {"SubagentStop": groups}})
    version = codex_version(find_codex(hookrig.codex))
    (target,) = find_targets(hookrig.sandbox.codex_home, version)
    is_warned = any(finding.rule == "mcp-hook-in-subagent" for finding in lint_targets([target]))
    hookrig.subagent("Count.")
    assert [run.status for run in hookrig.stop().runs] == ["failed" if is_warned else "completed"]


def test_a_missed_budget_fails_the_step(rig):
    rig.budget_ms = 50
    with pytest.raises(AssertionError, match="missed its budget of 50 ms"):
        rig.load(python_hooks(Stop="import time; time.sleep(0.2)")).stop()


def test_a_file_that_codex_would_drop_is_refused(rig):
    with pytest.raises(HarnessError, match=r"Codex rejects .*\$schema"):
        rig.load({"$schema": "x", "hooks": {}})


@posix
def test_a_project_is_copied_and_its_hooks_run_once(rig, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".codex").mkdir()
    (tmp_path / "say.sh").write_text("echo from the copy; touch touched")
    hook = '[[hooks.SessionStart]]\n[[hooks.SessionStart.hooks]]\ntype = "command"\ncommand = "sh say.sh"\n'
    (tmp_path / ".codex" / "config.toml").write_text(hook)
    assert rig.load(tmp_path).start().context == "from the copy"
    assert not (tmp_path / "touched").exists()


@posix
def test_a_plugin_gets_its_variables(rig, tmp_path):
    (tmp_path / "hooks").mkdir()
    (tmp_path / "hooks" / "say.sh").write_text('test -d "$PLUGIN_DATA" && echo found')
    handler = {"type": "command", "command": "sh '${PLUGIN_ROOT}/hooks/say.sh'"}
    (tmp_path / "hooks" / "hooks.json").write_text(
        json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}})
    )
    assert rig.load(tmp_path).start().context == "found"


@pytest.mark.hookrig(engine="replay")
def test_async_runs_are_kept_apart(hookrig):
    handler = python_handler("print('late')", **{"async": True})
    result = hookrig.load({"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}}).prompt("Hi.")
    assert (result.runs, result.background[0].entries) == ([], [("context", "late")])


@pytest.mark.hookrig(engine="replay")
def test_one_payload_can_be_sent_by_name_or_as_bytes(hookrig):
    hookrig.load(python_hooks(Stop=SAY("payload['last_assistant_message']")))
    assert hookrig.send("stop-without-message").warnings == "None"
    assert hookrig.send(b"not JSON", event="Stop").failed
    with pytest.raises(HarnessError, match="neither a file nor a recorded payload"):
        hookrig.send("no-such")


@pytest.mark.hookrig(layouts=["no-repository"])
def test_hooks_can_start_outside_a_repository(rig, tmp_path):
    assert rig.load(write_project(tmp_path / "app", "hello")).start().context == "hello"
    assert not (rig.sandbox.project / ".git").exists()


def write_project(folder, text):
    (folder / ".git").mkdir(parents=True)
    (folder / ".codex").mkdir()
    (folder / "say.txt").write_text(text)
    hooks = python_hooks(SessionStart="print(open('say.txt').read())")
    (folder / ".codex" / "hooks.json").write_text(json.dumps(hooks))
    return folder


def test_a_second_project_replaces_the_files_of_the_first(rig, tmp_path):
    for name in ("one", "two"):
        assert rig.load(write_project(tmp_path / name, name)).start().context == name


@posix
def test_a_linked_configuration_is_never_written_through(hookrig, tmp_path):
    original = tmp_path / "dotfiles.toml"
    original.write_text("# mine")
    for name in ("config.toml", "hooks.json"):
        (hookrig.sandbox.codex_home / name).symlink_to(original)
    hookrig.load({"hooks": {}}).serve("echo", ECHO_SERVER)
    assert original.read_text() == "# mine"


@posix
@pytest.mark.hookrig(engine="replay")
def test_what_a_hook_left_running_ends_with_the_rig(hookrig):
    handler = {"type": "command", "command": "sleep 600 >/dev/null 2>&1 & echo $!"}
    hookrig.load({"hooks": {"SessionStart": [{"hooks": [handler]}]}})
    child = psutil.Process(int(hookrig.start().context))
    hookrig.close()
    assert_ends(child)


def test_an_mcp_result_without_content_is_refused(hookrig):
    with pytest.raises(HarnessError, match="`content` list"):
        hookrig.mcp("db", "query", result={"rows": []})


@pytest.mark.hookrig(engine="replay")
def test_text_that_codex_could_never_send_is_refused(hookrig):
    with pytest.raises(HarnessError, match="valid Unicode"):
        hookrig.shell("cat latin1.txt", output=b"citt\xe0".decode(errors="surrogateescape"))


@pytest.fixture
def reports_lost(monkeypatch):
    deliver = RpcProcess._deliver

    def lose_reports(self, message):
        if not message.get("method", "").startswith("hook/"):
            deliver(self, message)

    monkeypatch.setattr(RpcProcess, "_deliver", lose_reports)


@pytest.mark.hookrig(engine="codex")
def test_a_lost_session_end_report_is_not_taken_for_no_hook(hookrig, reports_lost):
    with pytest.raises(HarnessError, match="before it reported its SessionEnd hooks"):
        hookrig.load(python_hooks(SessionEnd="")).end()
    assert [run.status for run in hookrig.history] == ["unreported"]


@pytest.mark.hookrig(engine="codex")
def test_resuming_keeps_the_unreported_end_in_the_history(hookrig, reports_lost):
    hookrig.load(python_hooks(SessionEnd="")).start("resume")
    assert [(run.event, run.status) for run in hookrig.history] == [("SessionEnd", "unreported")]


@pytest.mark.hookrig(engine="codex")
@pytest.mark.parametrize("obstacle", ["untrusted", "switched off"])
def test_no_report_is_awaited_from_a_hook_that_codex_does_not_run(hookrig, obstacle):
    hookrig.load(python_hooks(SessionEnd=""))
    if obstacle == "untrusted":
        hookrig.trust = "config"
    else:
        key = json.dumps(f"{hookrig.sandbox.codex_home / 'hooks.json'}:session_end:0:0")
        (hookrig.sandbox.codex_home / "config.toml").write_text(f"[hooks.state.{key}]\nenabled = false")
    assert hookrig.end().runs == []
