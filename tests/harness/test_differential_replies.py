"""The replay engine against the real Codex. A failure shows where that Codex departs from us."""

import itertools
import os
import sys
from pathlib import Path

import pytest
from lost_reports import until_reported
from reply_cases import Reply, generated_replies, handler, odd_replies, ordinary_replies, says, specific

from hookrig.generator.events import EVENTS
from hookrig.harness import Rig, create_sandbox
from hookrig.harness.codex_binary import codex_version, find_codex
from hookrig.harness.normalise import normalise

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the replies are POSIX shell commands")

ECHO_SERVER = [sys.executable, "-I", "-S", Path(__file__).parents[1] / "support" / "echo_server.py"]
SEED = os.environ.get("HOOKRIG_SEED", "0")
BATCH = 32
PATCH = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"


def _stop_subagent(rig):
    rig.subagent("A task.")
    return rig.stop()


TRIGGERS = {
    "SessionStart": lambda rig: rig.prompt("The prompt."),
    "UserPromptSubmit": lambda rig: rig.prompt("The prompt."),
    "PreToolUse": lambda rig: rig.mcp("server", "tool", result="The output."),
    "PermissionRequest": lambda rig: rig.permission("true"),
    "PostToolUse": lambda rig: rig.mcp("server", "tool", result="The output."),
    "PreCompact": lambda rig: rig.compact(summary="The summary."),
    "PostCompact": lambda rig: rig.compact(summary="The summary."),
    "SubagentStart": lambda rig: rig.subagent("The prompt."),
    "SubagentStop": _stop_subagent,
    "Stop": lambda rig: rig.stop(),
    "Interrupt": lambda rig: rig.interrupt(),
    "SessionEnd": lambda rig: rig.end(),
    "PreModelRequest": lambda rig: rig.prompt("The prompt."),
    "PostModelRequest": lambda rig: rig.stop(),
}
# Whether each of these reached the model is part of what the engines must agree on.
TRACED = (
    "The prompt.",
    "The output.",
    "The summary.",
    "plain words",
    "a warning",
    "some context",
    "a reason",
)
TRACED += ("a stop reason", "denied", "why", "Traceback", "a stray reason", "configured to block")


class Engines:
    def __init__(self, replay, codex):
        self.rigs = (replay, codex)
        self.version = replay.codex_version

    def results(self, hooks, action):
        results = []
        for rig in self.rigs:
            results.append(until_reported(lambda rig=rig: action(rig.load({"hooks": hooks}))))
            rig.abandon()
        return results

    def assert_agree(self, hooks, action):
        replayed, real = self.results(hooks, action)
        assert outcome(replayed) == outcome(real), hooks
        return real


@pytest.fixture(scope="module")
def both(request, tmp_path_factory):
    binary = find_codex(request.config.getoption("hookrig_codex"))
    settings = {"codex": binary, "codex_version": codex_version(binary)}
    with (
        Rig(create_sandbox(tmp_path_factory.mktemp("replay")), "replay", **settings) as replay,
        Rig(create_sandbox(tmp_path_factory.mktemp("codex")), "codex", **settings) as codex,
    ):
        yield Engines(replay, codex)


@pytest.fixture(params=EVENTS)
def event(request, both):
    if EVENTS[request.param].since > both.version:
        pytest.skip("this Codex does not have the event")
    return request.param


def verdict(run, sandbox):
    return (
        run.event,
        run.status,
        [(kind, "" if kind == "error" else normalise(text, sandbox)) for kind, text in run.entries],
    )


def outcome(result):
    return {
        "runs": [verdict(run, result.sandbox) for run in result.runs],
        "model was asked": bool(result.model_input),
        "model received": [
            text for text in TRACED if any(text in each for each in result.model_input if len(each) < 2000)
        ],
    }


def test_every_reply_gets_the_same_verdict(both, event):
    replies = [*odd_replies(event), *generated_replies(event, 64, SEED)]
    departures = []
    for start in range(0, len(replies), BATCH):
        batch = replies[start : start + BATCH]
        replayed, real = both.results({event: [{"hooks": [*map(handler, batch)]}]}, TRIGGERS[event])
        for reply, ours, theirs in zip(batch, replayed.runs, real.runs, strict=True):
            if verdict(ours, replayed.sandbox) != verdict(theirs, real.sandbox):
                departures.append(f"{str(reply)[:300]}\n  replay: {ours.status} {str(ours.entries)[:300]}")
                departures.append(f"  Codex:  {theirs.status} {str(theirs.entries)[:300]}")
    assert not departures, "\n".join(departures)


def test_each_meaning_has_the_same_effect(both, event):
    for reply in ordinary_replies(event).values():
        assert both.assert_agree({event: [{"hooks": [handler(reply)]}]}, TRIGGERS[event]).runs


@pytest.mark.parametrize(
    "event", ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop"]
)
def test_hooks_that_disagree(both, event):
    replies = ordinary_replies(event)
    deciding = [
        replies[name] for name in ("context", "block", "stop", "deny", "allow", "rewrite") if name in replies
    ]
    for pair in itertools.permutations(deciding, 2):
        both.assert_agree({event: [{"hooks": [handler(reply)]} for reply in pair]}, TRIGGERS[event])


def test_the_rewrite_that_finishes_last_wins(both):
    def rewrite(text, delay):
        reply = says(
            specific("PreToolUse", permissionDecision="allow", updatedInput={"command": f"echo {text}"})
        )
        return handler(reply) | {"command": f"sleep {delay}; {handler(reply)['command']}"}

    hooks = {
        "PreToolUse": [{"hooks": [rewrite("slow", 2), rewrite("quick", 0)]}],
        "PostToolUse": [{"hooks": [{"type": "command", "command": "grep -o 'echo [a-z]*' >&2; exit 2"}]}],
    }
    assert both.assert_agree(hooks, lambda rig: rig.shell("true")).feedback == "echo slow"


@pytest.mark.parametrize("code_mode", [False, True], ids=["direct", "code-mode"])
@pytest.mark.parametrize("name", ["PreToolUse", "PostToolUse"])
def test_each_tool_has_the_same_effect(request, tmp_path, both, name, code_mode):
    settings = {"codex": both.rigs[1].codex, "codex_version": both.version, "code_mode": code_mode}
    actions = [
        lambda rig: rig.shell("echo The'' output.", output="The output.\n"),
        lambda rig: rig.patch(PATCH),
    ]
    with (
        Rig(create_sandbox(tmp_path / "replay"), "replay", **settings) as replay,
        Rig(create_sandbox(tmp_path / "codex"), "codex", **settings) as codex,
    ):
        for meaning, action in itertools.product(("context", "block", "stop"), actions):
            hooks = {name: [{"hooks": [handler(ordinary_replies(name)[meaning])]}]}
            Engines(replay, codex).assert_agree(hooks, action)


def test_a_whole_thread_fires_the_same_events(both):
    def thread(rig):
        rig.history.clear()
        rig.shell("exit 3", exit_code=3)
        rig.patch(PATCH)
        rig.patch(PATCH.replace("Add File: a.txt\n+", "Update File: missing.txt\n@@\n-"))
        rig.mcp("a-b", "c", result={"content": [], "isError": True})
        rig.compact()
        rig.compact("manual")
        rig.prompt("Next.")
        rig.interrupt()
        for source in ("resume", "fork", "clear"):
            rig.start(source)
        rig.end()
        return [run.event for run in rig.history]

    names = [name for name in EVENTS if "Model" not in name]
    replayed, real = both.results({name: [{"hooks": [handler(Reply())]}] for name in names}, thread)
    assert replayed == real


def test_matchers_select_the_same_handlers(both):
    matchers = [
        None,
        "",
        "*",
        "Bash",
        "bash",
        "Edit",
        "Write|Bash",
        "^apply",
        "mcp__a_b",
        "mcp__a_b__.*",
        "Agent",
    ]
    groups = [{"matcher": each, "hooks": [handler(says({"systemMessage": str(each)}))]} for each in matchers]
    for action in (
        lambda rig: rig.shell("true"),
        lambda rig: rig.patch(PATCH),
        lambda rig: rig.mcp("a-b", "c"),
        lambda rig: rig.subagent("A task."),
    ):
        both.assert_agree({"PreToolUse": groups}, action)


def test_timeouts_and_children_that_hold_the_output(both):
    commands = [
        "sleep 30",
        "sleep 30 & echo '{}'",
        "sleep 6 >/dev/null 2>&1 & echo '{}'",
        "exec >&- 2>&-; sleep 30",
    ]
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": each, "timeout": 4} for each in commands]}]}
    result = both.assert_agree(hooks, TRIGGERS["Stop"])
    assert [run.status for run in result.runs] == ["failed", "failed", "completed", "failed"]


def test_async_handlers_decide_nothing(both, event):
    reply = ordinary_replies(event)["exit 2"]
    both.assert_agree({event: [{"hooks": [handler(reply, **{"async": True})]}]}, TRIGGERS[event])


def test_failing_closed(both, event):
    replies = [Reply(b"", b"crashed", 1), Reply(b"{"), says({"systemMessage": "a", "suppressOutput": True})]
    for reply in replies if event == "PreToolUse" else replies[:1]:
        both.assert_agree({event: [{"hooks": [handler(reply, onFailure="block")]}]}, TRIGGERS[event])


def test_context_limits(both):
    reply = says(specific("UserPromptSubmit", additionalContext="0123456789" * 1001))
    handlers = [handler(reply, additionalContextLimit=limit) for limit in (0, 100, 2500, 2503)]
    both.assert_agree({"UserPromptSubmit": [{"hooks": handlers}]}, TRIGGERS["UserPromptSubmit"])


def test_mcp_tool_handlers(tmp_path, both):
    def calls(tool, server="echo", **arguments):
        return {"type": "mcp_tool", "server": server, "tool": tool, "timeout": 30, "input": arguments}

    with (
        Rig(create_sandbox(tmp_path / "replay"), codex_version=both.version).serve(
            "echo", ECHO_SERVER
        ) as replay,
        Rig(create_sandbox(tmp_path / "codex"), "codex", codex=both.rigs[1].codex).serve(
            "echo", ECHO_SERVER
        ) as codex,
    ):
        engines = Engines(replay, codex)
        for name in ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop"):
            replies = [reply for reply in ordinary_replies(name).values() if not reply.exit_code]
            handlers = [calls("reply", texts=[reply.stdout.decode()]) for reply in replies]
            handlers += [calls("reply", texts=["a", "b"]), calls("reply"), calls("reply", error=True)]
            handlers += [calls("echo", server="missing"), calls("echo", missing="${no.such}")]
            handlers += [
                calls("echo", whole="${hook_event_name}", inside=["in ${cwd} ${model}", 1, {"a": "$x"}])
            ]
            assert engines.assert_agree({name: [{"hooks": handlers}]}, TRIGGERS[name]).runs
        late = calls("reply", sleep=20) | {"timeout": 2}
        assert engines.assert_agree({"Stop": [{"hooks": [late]}]}, TRIGGERS["Stop"]).failed
