"""Whole threads on both engines: the payloads that hooks get, and the files that patches leave."""

import json
import sys
import time
from contextlib import suppress

import pytest
from reply_cases import handler, says, specific

from hookrig.generator.events import EVENTS
from hookrig.harness import Rig, create_sandbox
from hookrig.harness.codex_binary import codex_version, find_codex
from hookrig.harness.errors import LostReport
from hookrig.harness.normalise import normalise

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the hooks are POSIX shell commands")

# A subagent starts while its parent's hooks still run, so each has a log of its own.
APPEND = """payload=$(cat); case $payload in *'"agent_id"'*) log=subagent;; *) log=parent;; esac
printf '%s\\n' "$payload" >> "$HOME/$log.log"
"""
# Without a timeout, Interrupt and SessionEnd get one second.
LOG = {"type": "command", "command": APPEND, "timeout": 30}
STOP = handler(says({"continue": False}))
STOP_ONCE = STOP | {"command": f'test -e "$HOME/once" && exit; touch "$HOME/once"; {STOP["command"]}'}
ADD, UPDATE = "*** Add File: g\n+g", "*** Update File: f\n"
# Codex picks a subagent's name by chance, and `permission` names a folder in which nothing can run.
UNSTABLE = {"spawn_agent": "tool_response", "Bash": "cwd"}


def patch(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


@pytest.fixture
def on_both(request, tmp_path):
    binary = find_codex(request.config.getoption("hookrig_codex"))
    version = codex_version(binary)

    def play(engine, action, added, logged, code_mode):
        sandbox = create_sandbox(tmp_path / engine)
        hooks = {name: [{"hooks": [LOG]}] for name in logged if EVENTS[name].since <= version}
        for name, extra in added.items():
            hooks.setdefault(name, []).append({"hooks": [extra]})
        with Rig(sandbox, engine, codex=binary, codex_version=version, code_mode=code_mode) as rig:
            returned = action(rig.load({"hooks": hooks}))
        text = "".join(log.read_text(encoding="utf-8") for log in sorted(sandbox.home.glob("*.log")))
        lines = normalise(text, sandbox).split("\n")[:-1]
        return returned, [comparable(json.loads(line)) for line in lines]

    def assert_agree(action, logged=tuple(e for e in EVENTS if "Model" not in e), code_mode=False, **added):
        replayed, real = (play(each, action, added, logged, code_mode) for each in ("replay", "codex"))
        assert replayed == real
        return real

    return assert_agree


def comparable(payload):
    ignored = (UNSTABLE.get(payload.get("tool_name")), "response_id", "token_usage")
    return {key: value for key, value in payload.items() if key not in ignored}


@pytest.mark.parametrize("code_mode", [False, True], ids=["direct", "code-mode"])
def test_hooks_get_the_same_payloads(on_both, code_mode):
    def thread(rig):
        rig.prompt(" Perché 提示\r\n")
        rig.shell("echo hi", output="hi\n")
        rig.patch(patch(ADD))
        rig.mcp("a-b", "c.d", {"x": 1})
        rig.subagent("A task.")
        rig.compact()
        rig.stop(" ")
        rig.permission("true")
        rig.compact("manual")
        rig.interrupt()
        rig.start("resume")
        # The log has the payload even when the report is lost.
        with suppress(LostReport):
            rig.end()

    assert len(on_both(thread, code_mode=code_mode)[1]) > 25


def test_model_request_hooks_get_the_same_payloads(on_both):
    def thread(rig):
        rig.compact()
        rig.compact("manual")
        rig.interrupt()

    assert on_both(thread, logged=EVENTS)[1]


@pytest.mark.parametrize("updated", ["text", {"cmd": "true"}, {"command": "true", "message": "Other."}])
def test_rewrites_of_every_shape(on_both, updated):
    def thread(rig):
        rig.shell("true")
        rig.patch(patch(ADD))
        rig.mcp("a", "b")
        rig.subagent("A task.")

    reply = says(specific("PreToolUse", permissionDecision="allow", updatedInput=updated))
    assert on_both(thread, PreToolUse=handler(reply))[1]


@pytest.mark.parametrize(
    ("event", "trigger", "hook"),
    [
        ("PreCompact", "auto", STOP),
        ("PreCompact", "auto", STOP_ONCE),
        ("PreCompact", "manual", STOP),
        ("PostCompact", "auto", STOP),
        ("PostCompact", "manual", STOP),
    ],
)
def test_a_hook_that_stops_a_compaction(on_both, event, trigger, hook):
    steps, _ = on_both(lambda rig: [str(rig.compact(trigger)), str(rig.prompt("Next."))], **{event: hook})
    assert "Interrupt" in steps[0]


def test_long_and_structured_output(on_both):
    def thread(rig):
        rig.shell("seq -f '用户%g' 9000", output="".join(f"用户{number + 1}\n" for number in range(9000)))
        long = rig.mcp("a", "b", result=f"{'x' * 30_000}MIDDLE{'x' * 30_000}TAIL")
        result = {"content": [{"type": "text", "text": "hidden"}], "structuredContent": {"a": 1}}
        structured = rig.mcp("a", "b", result=result)
        return [
            *map(long.model_received, ("MIDDLE", "TAIL")),
            *map(structured.model_received, ("hidden", '{"a":1}')),
        ]

    assert on_both(thread)[0] == [False, True, False, True]


@pytest.mark.parametrize("code_mode", [False, True], ids=["direct", "code-mode"])
def test_a_subagent_that_spawns_another(on_both, code_mode):
    def thread(rig):
        rig.subagent("One.")
        return str(rig.subagent("Two."))

    assert ("SubagentStart" in on_both(thread, logged=["SubagentStart"], code_mode=code_mode)[0]) == code_mode


def test_async_context_reaches_a_later_request(on_both):
    def thread(rig):
        first = rig.prompt("Hello.").model_received("late words")
        (rig.sandbox.home / "go").touch()
        for _ in range(200):
            if rig.mcp("a", "b").model_received("late words"):
                return first, True
            time.sleep(0.05)
        return first, False

    # Under replay, which waits for the hook, the loop runs out.
    command = 'for i in $(seq 50); do test -e "$HOME/go" || sleep 0.1; done; echo late words'
    hook = {"type": "command", "command": command, "async": True}
    assert on_both(thread, logged=(), UserPromptSubmit=hook)[0] == (False, True)


def test_project_and_user_hooks_add_up_without_those_switched_off(on_both):
    def thread(rig):
        home, project = rig.sandbox.codex_home, rig.sandbox.project / ".codex"
        project.mkdir()
        hooks = {"Stop": [{"hooks": [handler(says({"systemMessage": name})) for name in ("a", "b")]}]}
        (project / "hooks.json").write_text(json.dumps({"hooks": hooks}))
        (home / "config.toml").write_text(f'[hooks.state."{project}/hooks.json:stop:0:0"]\nenabled = false')
        return rig.stop().warnings

    assert on_both(thread, Stop=handler(says({"systemMessage": "user"})))[0] == "user\nb"


PATCHES = [
    *(
        (b"a\nb\n", patch(body))
        for body in (
            *("*** Delete File: f\n+x", "*** Add File: f\n+new", f"  {ADD}", f"{ADD}\n\n*** Delete File: f"),
            *(f"*** Add File: {folder}/x\n+x" for folder in (".git", ".codex", ".agents", "..")),
            *(
                UPDATE + hunks
                for hunks in ("@@", "@@\n-a\n-b", "@@ a\n+z", "@@\n+z\n@@\n-a\n+c", "-a\n+c\n\n")
            ),
            f"{UPDATE}-a\n+c\n{UPDATE}-b\n+d",
            f"{UPDATE}-b\n+c\n\n{ADD}",
            f"{UPDATE}-a\n+c\n*** End of File",
            f"{UPDATE}*** Move to: f\n-a\n+c",
        )
    ),
    (b"", f"<<'EOF'\n{patch(ADD)}\nEOF\n"),
    (b"", patch(f"{UPDATE}+c")),
    (b"a\r\nb", patch(f"{UPDATE}-a\n+c")),
    (b"a\nb\r\nc\r\n", patch(f"{UPDATE} b\n-c\n+d")),
    (b"a\nb\na\n", patch(f"{UPDATE}-a\n+c\n*** End of File")),
    ("it’s – x\n".encode(), patch(f"{UPDATE}-it's - x\n+c")),
    (b" a\na \n", patch(f"{UPDATE}-a\n+c")),
    (b"  a\nb\n", patch(f"{UPDATE} a\n-b\n+c")),
    (b"\xe0\n", patch("*** Delete File: f")),
]


def test_patches_leave_the_same_files(on_both):
    def apply(rig, old, text):
        paths = [rig.sandbox.project / name for name in "fg"]
        paths[0].write_bytes(old)
        paths[1].unlink(missing_ok=True)
        return text, str(rig.patch(text)), [path.exists() and path.read_bytes() for path in paths]

    assert on_both(lambda rig: [apply(rig, *case) for case in PATCHES], logged=["PostToolUse"])[1]
