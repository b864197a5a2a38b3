"""Whatever a Sophia hook is given, it completes and the turn goes on."""

import json
import os

import pytest
from our_hooks import generated_hooks

pytestmark = pytest.mark.hookrig(engine="replay")

TEN_MB = 10_000_000


@pytest.fixture
def send(hookrig):
    """Feeds bytes to an event's hooks, with no matcher in the way, and checks that they complete."""
    document = generated_hooks()
    for group in document["hooks"]["PreToolUse"]:
        del group["matcher"]
    hookrig.load(document)

    def send(event, payload):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        result = hookrig.send(data, event=event)
        assert [run.status for run in result.runs] == ["completed"] * (2 if event == "PreToolUse" else 1)
        return result

    return send


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "PreToolUse"])
@pytest.mark.parametrize("data", [b"", b'{"prompt": "cut', b"\xff\xfe\x00", b"[]"])
def test_malformed_input_is_explained_in_one_line(send, event, data):
    for run in send(event, data).runs:
        [(kind, text)] = run.entries
        assert kind == "warning" and "skipped" in text and "\n" not in text


@pytest.mark.parametrize("value", [None, 7, ["x"], "", "\ud800\0"], ids=ascii)
def test_fields_of_the_wrong_type(send, value):
    send("SessionStart", {"cwd": value})
    send("UserPromptSubmit", {"cwd": value, "prompt": value})
    assert "Keep queries read-only." in send("PreToolUse", {"tool_input": {"query": value}}).context


@pytest.mark.parametrize(
    "filler", ["review the branch and ", "x", "\n", "```", '"', "查一下订单表"], ids=ascii
)
def test_a_request_is_found_at_the_end_of_a_huge_prompt(send, filler):
    bulk = filler * (TEN_MB // len(filler.encode()) // 2 * 2)
    assert "[office]" in send("UserPromptSubmit", {"prompt": f"{bulk}\nExport it to Excel."}).context


@pytest.mark.parametrize("filler", ["'", "/*", "$a$ $b", "session.a", "<cfquery "])
def test_a_huge_call_still_gets_its_reminder(send, filler):
    bulk = filler * (TEN_MB // 2 // len(filler))
    arguments = {"query": f"DROP TABLE t; {bulk}", "expression": f"cfhttp(); {bulk}"}
    context = send("PreToolUse", {"tool_input": arguments}).context
    assert "write (DROP)" in context and "send an HTTP request" in context


@pytest.mark.parametrize("damage", ["no permission", "a file", "missing"])
def test_an_unusable_home_costs_no_hint(hookrig, send, damage, request):
    sandbox = hookrig.sandbox
    (sandbox.project / "AGENTS.md").write_bytes(b"Amounts are cents.")
    # The sandbox's own CODEX_HOME holds the hooks, so the hooks are pointed at another.
    home = sandbox.root / "broken"
    sandbox.env |= {"HOME": str(home), "USERPROFILE": str(home), "CODEX_HOME": str(home / ".codex")}
    if damage == "a file":
        home.touch()
    elif damage == "no permission":
        (home / ".codex").mkdir(parents=True)
        home.chmod(0)
        request.addfinalizer(lambda: home.chmod(0o700))
        if os.access(home, os.R_OK):
            pytest.skip("this user can read a folder that has no permissions")
    assert "Amounts are cents." in send("SessionStart", {"cwd": str(sandbox.cwd)}).context
    assert "[git]" in send("UserPromptSubmit", {"prompt": "undo my stash"}).context


def test_a_cwd_that_is_gone(hookrig, send):
    gone = str(hookrig.sandbox.root / "gone")
    assert send("SessionStart", {"cwd": gone}).warnings == ""
    assert send("UserPromptSubmit", {"cwd": gone, "prompt": "fix the controller"}).warnings == ""
