"""The pack in the real Codex. `--hookrig-codex PATH` runs these on another version."""

import os
import sys

import pytest
from journal_prompts import routine
from journal_threads import stored_bytes
from our_hooks import generated_hooks

pytestmark = [
    pytest.mark.hookrig(engine="codex"),
    pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell"),
]
modes = pytest.mark.parametrize("code_mode", [False, True], ids=["direct", "code"])

TASK = "Move the invoice totals from floats to decimals."
RULES = {
    3: "Never edit anything under migrations/ by hand.",
    9: "Per la coda abbiamo scelto Postgres, non Redis.",
    14: "金额一律按分存成整数。",
}
TOKEN = "ghp_" + "a1B2" * 9
PASSWORD = "hunter2-Tr0ub4dor"
COMMIT = "git -c user.name=A -c user.email=a@example.com commit --allow-empty -m 'Use decimals'"


def patch(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


def brief_in(result):
    (brief,) = [text for text in result.model_input if text.startswith("[context-mode]")]
    assert len(brief.encode()) <= 4096
    return brief


def work(hookrig, turn):
    if turn == 2:
        hookrig.patch(patch("*** Add File: src/money/totals.py\n+CENT = 1"))
    elif turn == 4:
        hookrig.shell("test -f built")
        hookrig.shell("echo 'error: this is only a word'")
    elif turn == 5:
        hookrig.shell("touch built")
        hookrig.shell("test -f built")
    elif turn == 7:
        hookrig.shell(f"echo 'Zugriff verweigert' postgres://app:{PASSWORD}@db/main; exit 7")
    elif turn == 11:
        hookrig.patch(patch("*** Update File: src/missing.py\n@@\n-a\n+b"))
    elif turn == 12:
        refusal = {"content": [{"type": "text", "text": "no such table"}], "isError": True}
        hookrig.mcp("my-db", "query", {"sql": "select 1"}, result=refusal)
    elif turn == 16:
        hookrig.shell("apply_patch <<'END'\n" + patch("*** Add File: docs/money.md\n+cents") + "\nEND")
    elif turn == 17:
        hookrig.shell("cd docs; apply_patch <<'END' && ls\n" + patch("*** Add File: tax.md\n+VAT") + "\nEND")
    elif turn == 18:
        hookrig.shell(f"git init -q scratch && cd scratch && {COMMIT}")


@modes
def test_a_25_turn_thread_is_compacted_and_later_resumed(hookrig, code_mode):
    hookrig.code_mode = code_mode
    hookrig.load(generated_hooks("context"))
    hookrig.prompt("Other window: always write zebras in capitals.")
    hookrig.shell("echo zebras; exit 9")
    hookrig.start(prompt=TASK)
    for turn, chore in enumerate(routine("en", 23), start=2):
        hookrig.prompt(RULES.get(turn) or (f"Always deploy with {TOKEN}" if turn == 6 else chore))
        work(hookrig, turn)
        hookrig.stop(f"Step {turn} rounds once, in the ledger.")
    hookrig.prompt("Finally, convert the credit notes.")

    compacted = brief_in(hookrig.compact())
    hookrig.stop("Step 24 rounds once, in the ledger.")
    resumed = hookrig.start("resume", prompt="Where were we?")

    assert resumed.model_received(resumed.context)
    for brief in compacted, resumed.context:
        expected = [TASK, "Finally, convert the credit notes.", *RULES.values(), "Step 24 rounds once"]
        expected += ["exit 7:", '"apply_patch src/missing.py" failed', "no such table", "Use decimals"]
        expected += [
            '"src/money/totals.py" added',
            '"docs/money.md" added',
            '"docs/tax.md" added',
            "ctx_search",
        ]
        assert {text: brief.count(text) for text in expected} == dict.fromkeys(expected, 1), brief
        assert not [text for text in ("zebras", "built", "only a word", TOKEN, PASSWORD) if text in brief]
    stored = stored_bytes(hookrig.sandbox.codex_home / "context-mode")
    assert TOKEN.encode() not in stored
    assert PASSWORD.encode() not in stored
    assert not [run for run in hookrig.history if run.status != "completed" or "warning" in dict(run.entries)]
    assert not list(hookrig.sandbox.root.rglob("AGENTS.md"))


def test_forks_and_subagents_do_not_mix(hookrig):
    hookrig.load(generated_hooks("context"))
    hookrig.prompt(TASK)
    parent = hookrig.thread_id
    hookrig.subagent("Never mention the walrus.")
    hookrig.shell("echo walrus; exit 1")
    hookrig.stop()
    hookrig.prompt(RULES[3])
    hookrig.start("fork", prompt="Always use tabs in the fork.")
    forked = brief_in(hookrig.compact())
    hookrig.start("resume", thread=parent, prompt="Always use spaces in the parent.")
    original = brief_in(hookrig.compact("auto"))

    assert all(TASK in brief and RULES[3] in brief and "walrus" not in brief for brief in (forked, original))
    assert ("tabs" in forked, "tabs" in original, "spaces" in original) == (True, False, True)


def test_an_ephemeral_thread_stores_nothing(hookrig):
    hookrig.load(generated_hooks("context"))
    hookrig.start(prompt=TASK, ephemeral=True)
    hookrig.shell("seq 9000")
    assert not hookrig.compact().context
    hookrig.stop()
    assert len({run.event for run in hookrig.history}) == 6
    assert not (hookrig.sandbox.codex_home / "context-mode").exists()


@modes
def test_the_model_can_search_and_then_purge_the_journal(hookrig, code_mode):
    hookrig.code_mode = code_mode
    hookrig.load(generated_hooks("context"))
    hookrig.serve("context-mode", [sys.executable, "-I", "-m", "hookrig.context"])
    hookrig.prompt("The zebra enclosure is in the other window.")
    hookrig.start(prompt="Paint the walrus enclosure.")
    hookrig.shell("echo walrus escaped; exit 3")
    search = {"queries": ["enclosure", "escaped"], "source": "journal", "sort": "timeline"}
    found = hookrig.mcp("context-mode", "ctx_search", search).tool_output
    assert [text in found for text in ("Paint the walrus", "exit 3", "zebra")] == [True, True, False]

    whole = hookrig.mcp("context-mode", "ctx_read", {"source": "journal"}).tool_output
    assert whole.index("Paint the walrus") < whole.index("[failed, exit 3]")
    assert "zebra" not in whole

    hookrig.mcp("context-mode", "ctx_purge", {"confirm": True, "scope": "session"})
    hookrig.prompt(TASK)
    assert TASK in brief_in(hookrig.compact())
    stored = stored_bytes(hookrig.sandbox.codex_home / "context-mode")
    assert (b"walrus" in stored, b"zebra" in stored) == (False, True)


def test_commands_that_the_server_runs_open_and_clear_failures_one_by_one(hookrig):
    def execute(code, **arguments):
        hookrig.mcp("context-mode", "ctx_execute", {"language": "shell", "code": code, **arguments})

    hookrig.load(generated_hooks("context"))
    hookrig.serve("context-mode", [sys.executable, "-I", "-m", "hookrig.context"])
    hookrig.prompt(TASK)
    hookrig.shell("test -f one")
    hookrig.shell("test -f two")
    execute("touch one two; echo broken >&2; exit 5")
    execute("test -f one")
    execute("echo refused", background=True)
    commands = ["echo no rule; exit 6", "test -f two", "kill -9 $$"]
    batch = [{"label": "a: exit code: 0", "command": command} for command in commands]
    hookrig.mcp("context-mode", "ctx_batch_execute", {"commands": batch})

    failures = [line for line in brief_in(hookrig.compact()).splitlines() if line.startswith("- ")]
    assert failures[:3] == [
        '- "kill -9 $$" failed',
        '- "echo no rule; exit 6" failed, exit 6: "no rule"',
        '- "touch one two; echo broken >&2; exit 5" failed, exit 5: "broken"',
    ]
    assert [line.startswith('- "mcp__context_mode__ctx_execute') for line in failures[3:]] == [True]
