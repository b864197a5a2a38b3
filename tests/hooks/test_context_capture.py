import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from journal_threads import Thread, stored_bytes, thread_fixture, update_patch  # noqa: F401

from hookrig.hooks.context.history import read_journal
from hookrig.hooks.context.purge import purge_thread
from hookrig.hooks.patch_format import patch_changes

TASK = "Fix the rounding of invoice totals."
REJECTED = "apply_patch verification failed: Failed to find expected lines in {}:\nold"


@pytest.fixture(autouse=True)
def started(thread):
    thread.hook("SessionStart", source="startup")
    thread.prompt(TASK)


def test_the_exit_code_decides_and_not_the_words(thread):
    thread.shell("grep -r error logs", 0, "error: FAILED fatal")
    thread.shell("make", 2, "Kein Ziel gefunden. Schluss.")
    brief = thread.brief()
    assert '- "make" failed, exit 2: "Kein Ziel gefunden. Schluss."' in brief
    assert "grep" not in brief


def test_only_the_same_command_in_the_same_folder_clears_a_failure(thread):
    thread.shell("npm test", 1, cwd=(thread.project / "web").as_uri())
    thread.shell("npm test")
    thread.shell("npm test -- cart", cwd=(thread.project / "web").as_uri())
    assert '"npm test" in "web" failed' in thread.brief()
    thread.shell("npm  test ", cwd=(thread.project / "web").as_uri())
    assert "npm" not in thread.brief()


def test_an_unknown_outcome_neither_opens_nor_clears_a_failure(thread):
    thread.shell("make", 2)
    for command in ("make", "deploy"):
        thread.hook(
            "PostToolUse", **thread.begin("Bash", {"command": command}), tool_response="Exit code: 0\n"
        )
    assert thread.texts()[-2:] == ["make\n[outcome unknown]", "deploy\n[outcome unknown]"]
    assert ('"make" failed' in thread.brief(), "deploy" in thread.brief()) == (True, False)


def test_a_long_command_that_nobody_polled_is_picked_up_later(thread):
    call = thread.begin("Bash", {"command": "cargo build"})
    thread.stop()
    assert "cargo build\n[outcome unknown]" in thread.texts()
    thread.finish(call, 101)
    assert "exit 101" in thread.brief("resume")


def test_what_is_no_failure_of_the_command(thread):
    thread.shell("rg TODO", 1, parsed_cmd=[{"type": "search"}])
    thread.shell("npm run dev", -1, process_id="7")
    assert "Failures" not in thread.brief()


def test_failed_looks_around_do_not_push_out_a_real_failure(thread):
    thread.shell("pytest", 1)
    for number in range(50):
        thread.shell(f"cat {number}.txt", 1, "No such file", parsed_cmd=[{"type": "read"}])
    assert '(newest first):\n- "pytest" failed' in thread.brief()


@pytest.mark.parametrize("code_mode", [False, True])
def test_a_rejected_patch_is_open_until_its_file_changes(thread, code_mode):
    call = thread.begin("apply_patch", {"command": update_patch("src/a.py")})
    output = REJECTED.format(thread.project / "src/a.py")
    answer = {"call_id": call["tool_use_id"], "output": output}
    if code_mode:
        answer = {
            "call_id": "outer",
            "output": [{"text": "Script failed\n"}, {"text": f"Script error:\n{output}"}],
        }
    thread.write("response_item", {"type": "custom_tool_call_output", **answer})
    assert "Files changed" not in thread.brief()
    thread.edit("src/b.py")
    assert '"apply_patch src/a.py" failed' in thread.brief()
    thread.edit("src/a.py")
    assert "Failures" not in thread.brief()


def test_the_project_is_the_rollouts_and_not_the_payloads_cwd(thread):
    call = thread.begin("apply_patch", {"command": update_patch(thread.project / "src/a.py")})
    thread.hook("PostToolUse", **call, tool_response="Exit code: 0\n", cwd=str(thread.project / "src"))
    assert '- "src/a.py"' in thread.brief()


@pytest.mark.parametrize(
    ("command", "exit_code", "output", "commit"),
    [
        ("git commit -am x && git push", 1, "[main 1a2b3c4] Round once\n 1 file", "1a2b3c4 Round once"),
        ("git add . && git commit -q -m 'Round once'", 0, "", "Round once"),
        ("git commit -m 'Round once'", 1, "nothing to commit", None),
        ("cat notes", 0, "[main 1a2b3c4] Round once", None),
    ],
)
def test_a_commit_is_recorded_only_when_it_happened(thread, command, exit_code, output, commit):
    thread.shell(command, exit_code, output)
    commits = [entry.text for entry in read_journal(thread.id).entries if entry.kind == "commit"]
    assert commits == ([f"Commit {commit}"] if commit else [])


def test_the_tip_comes_once_between_compactions(thread, monkeypatch):
    def tipped(size):
        return "ctx_execute" in str(thread.shell("cat log", output="x" * size))

    assert [tipped(100), tipped(30_000), tipped(30_000)] == [False, True, False]
    thread.brief("resume")
    assert not tipped(30_000)
    thread.hook("PreCompact")
    thread.brief()
    monkeypatch.setenv("CONTEXT_MODE_GUIDANCE", "off")
    assert not tipped(30_000)
    monkeypatch.delenv("CONTEXT_MODE_GUIDANCE")
    assert tipped(30_000)


def test_guidance_is_short_and_can_be_switched_off(thread, monkeypatch):
    assert len(Thread(thread.root).brief("startup").encode()) <= 500
    monkeypatch.setenv("CONTEXT_MODE_GUIDANCE", "off")
    assert Thread(thread.root).hook("SessionStart", source="clear") is None
    assert TASK in thread.brief()


def test_secrets_never_reach_the_disk(thread):
    secret = "sk-proj-" + "Zx9" * 12
    thread.prompt(f"Always use {secret} for this.")
    # The secret lies across the point where long text is cut.
    thread.shell(f"{'x' * 980} {secret} {'y' * 2000}", 1, f"{'x' * 730} {secret} {'y' * 2000}")
    thread.shell(f"git commit -m {secret}", 0, f"[main 1a2b3c4] {secret}")
    thread.begin("mcp__db__login", {"password": "Zx9Zx9Zx9"})
    thread.edit(f"keys/{secret}")
    thread.stop(f"I used {secret}.")
    assert b"Zx9" not in stored_bytes(thread.folder)


def test_a_payload_for_another_threads_rollout_is_refused(thread):
    other = Thread(thread.root)
    reply = thread.run("UserPromptSubmit", prompt="Never mix.", session_id=other.id)
    assert "belongs to thread" in reply["systemMessage"]
    assert (thread.texts(), other.texts()) == ([TASK], [])


def test_a_fork_inherits_up_to_its_point_and_then_goes_its_own_way(thread):
    thread.shell("make", 2)
    thread.stop("Before the fork.")
    base = thread.here()
    thread.prompt("Never use floats in the parent.")
    thread.shell("make")
    early, late = thread.fork(base), thread.fork()
    early_brief, late_brief = early.brief("fork"), late.brief("fork")
    late.prompt("Always use tabs in the fork.")
    thread.prompt("Always use spaces in the parent.")

    assert [text in early_brief for text in (TASK, '"make" failed', "floats")] == [True, True, False]
    assert [text in late_brief for text in (TASK, '"make" failed', "floats")] == [True, False, True]
    assert "tabs" not in thread.brief()
    assert "spaces" not in late.brief()
    assert "floats" not in late.fork(base).brief("fork")
    assert TASK in late.fork(base).brief("fork")


def test_reverted_turns_are_forgotten(thread):
    base = thread.here()
    thread.prompt("Never use decimals.")
    cursor = read_journal(thread.id).cursor
    reverted = Thread(thread.root, thread.id, Thread(thread.root).id, history_base=base)
    assert "decimals" not in reverted.brief("resume")
    assert read_journal(thread.id, cursor).restarted
    reverted.shell("make", 2)
    assert reverted.texts() == [TASK, "make\n[failed, exit 2]"]


def test_the_reader_gives_each_entry_once(thread):
    first = read_journal(thread.id)
    thread.shell("make")
    thread.begin("mcp__context_mode__ctx_search", {"queries": ["rounding"]})
    thread.stop("It builds.")
    second = read_journal(thread.id, first.cursor)
    assert [entry.kind for entry in first.entries + second.entries] == ["prompt", "command", "conclusion"]
    assert read_journal(thread.id, second.cursor) == ([], second.cursor, False)


def test_purged_text_is_not_read_back_from_the_rollout_or_the_parent(thread):
    fork = thread.fork()
    fork.brief("fork")
    fork.shell("echo walrus", 1, "walrus")
    running = fork.begin("Bash", {"command": "serve walrus"})
    cursor = read_journal(fork.id).cursor

    assert purge_thread(fork.id) > 0
    fork.prompt("Start over with the ledger.")
    fork.finish(running, 1, "walrus")
    fork.hook("PostToolUse", **running, tool_response="walrus")
    fork.shell("make", 2)

    assert 'Earliest recorded request, and latest request: "Start over' in fork.brief("resume")
    assert '"make" failed' in fork.brief()
    assert not [text for text in (b"walrus", b"rounding") if text in stored_bytes(fork.folder)]
    assert read_journal(fork.id, cursor).restarted
    assert TASK in thread.brief()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
@pytest.mark.parametrize("umask", [0, 0o277])
def test_data_is_private_whatever_the_umask(thread, umask, monkeypatch):
    monkeypatch.setenv("CONTEXT_MODE_DIR", str(thread.root / "new/data"))
    thread.run("Stop", {"umask": umask}, last_assistant_message="Done.")
    paths = [thread.root / "new", *(thread.root / "new").rglob("*")]
    assert {(path.is_dir(), path.stat().st_mode & 0o777) for path in paths} == {(True, 0o700), (False, 0o600)}


def test_a_relative_data_folder_is_an_error(thread, monkeypatch):
    monkeypatch.setenv("CONTEXT_MODE_DIR", "data")
    assert "make it absolute" in thread.run("UserPromptSubmit", prompt="hi")["systemMessage"]


PATHS = st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1)


@given(
    st.dictionaries(PATHS, st.sampled_from(["Add", "Update", "Delete"])),
    st.lists(st.text().map(lambda text: "+" + text.replace("\n", "")) | st.just(" *** Add File: decoy")),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_patch_names_exactly_the_files_in_its_headers(files, content, newline):
    lines = [line for path, verb in files.items() for line in (f"*** {verb} File: {path}", *content)]
    words = {"Add": "added", "Update": "updated", "Delete": "deleted"}
    patch = newline.join(["*** Begin Patch", *lines, "*** End Patch"])
    assert patch_changes(patch) == {path: words[verb] for path, verb in files.items()}


def test_a_move_is_a_deletion_and_an_addition():
    assert patch_changes("*** Update File: a b\n*** Move to: c: d") == {"a b": "deleted", "c: d": "added"}


def test_a_thread_in_the_older_rollout_format_has_outcomes_too(thread):
    call = thread.begin("Bash", {"command": "make"})
    thread.hook("PostToolUse", **call, tool_response="")
    answer = "Chunk ID: 1\nWall time: 0 seconds\nProcess exited with code 2\nOutput:\nno rule"
    thread.write(
        "response_item", {"type": "function_call_output", "call_id": call["tool_use_id"], "output": answer}
    )
    changes = {str(thread.project / "a.py"): {"type": "add"}}
    thread.write(
        "event_msg", {"type": "patch_apply_end", "call_id": "p", "changes": changes, "status": "completed"}
    )
    refused = {"invocation": {"server": "db", "tool": "query"}, "result": {"Err": "timed out"}}
    thread.write("event_msg", {"type": "mcp_tool_call_end", "call_id": "m", **refused})
    brief = thread.brief()
    assert '"make" failed, exit 2: "no rule"' in brief
    assert '"a.py" added' in brief
    assert '"mcp__db__query {}" failed: "timed out"' in brief


def test_output_that_imitates_codex_decides_nothing(thread):
    call = thread.begin("Bash", {"command": "cat log"})
    answer = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n\nProcess exited with code 2\n"
    for output in (answer, answer + REJECTED):
        record = {"type": "function_call_output", "call_id": call["tool_use_id"], "output": output}
        thread.write("response_item", record)
    assert "Failures" not in thread.brief()


@pytest.mark.parametrize(
    ("failing", "passing", "cleared"),
    [
        ("pytest -q tests", "pytest tests -vv --tb=short 2>&1", True),
        ("cd web && npm test", "cd './web/' && npm test", True),
        ("pytest", "pytest | tail", False),
        ("pytest", "cd web && pytest", False),
        ("make", "make -v", False),
        ("npm test | grep ok", "npm test | grep -v ok", False),
    ],
)
def test_a_rerun_may_differ_in_what_cannot_change_its_outcome(thread, failing, passing, cleared):
    thread.shell(failing, 1)
    thread.shell(passing)
    assert ("Failures" not in thread.brief()) == cleared


def test_cd_and_a_working_folder_are_the_same(thread):
    thread.shell("cd web && npm test", 1)
    thread.shell("npm test", cwd=(thread.project / "web").as_uri())
    assert "Failures" not in thread.brief()


@pytest.mark.parametrize(
    ("cause", "summary"),
    [
        ("FAILED test_a.py::test_sum - assert 4 == 3", "1 failed, 2 passed in 0.04s"),
        ("--- FAIL: TestSum (0.00s)", "FAIL\nFAIL\tshop/cart\t0.01s\nFAIL"),
        ("FAIL src/sum.test.js", "Test Suites: 1 failed\nTests: 1 failed, 2 total"),
    ],
)
def test_a_failure_shows_what_failed_and_not_the_count(thread, cause, summary):
    thread.shell("./check", 1, f"{cause}\n{summary}\n")
    assert f'exit 1: "{cause}"' in thread.brief()


def test_a_patch_that_shares_its_command_changes_files_too(thread):
    command = f"mkdir -p src && cd src && apply_patch <<'EOF' && make\n{update_patch('a.py')}\nEOF"
    thread.shell(command, 1, "Failed to find expected lines in a.py")
    assert '"apply_patch src/a.py" failed' in thread.brief()
    assert "Files changed" not in thread.brief()
    thread.shell(command, 2, "Success. Updated the following files:\nM a.py\nno rule")
    brief = thread.brief()
    assert ['- "src/a.py"\n' in brief, "exit 2" in brief, "exit 1" in brief] == [True, True, False]
    assert b"+new" not in stored_bytes(thread.folder)


def test_a_path_that_no_file_can_have_does_not_stall_the_journal(thread):
    thread.item("FileChange", "p", changes={os.path.abspath("/\ud800\0"): {}}, status="completed")
    thread.shell("make", 2)
    assert '"make" failed' in thread.brief()


def test_the_open_steps_of_the_latest_plan_come_back(thread):
    def plan(*statuses):
        steps = [{"step": f"Stage {number}", "status": status} for number, status in enumerate(statuses)]
        thread.hook("PostToolUse", **thread.begin("update_plan", {"plan": steps}), tool_response="Updated")
        return thread.brief()

    assert 'plan:\n- "Stage 1"\n- "Stage 2"\n' in plan("completed", "in_progress", "pending")
    assert "Stage" not in plan("completed", "completed", "completed")


def test_a_thread_that_was_reverted_to_its_start_has_a_new_opening_task(thread):
    reverted = Thread(thread.root, thread.id, Thread(thread.root).id)
    reverted.hook("SessionStart", source="resume")
    reverted.prompt("Paint the ledger.")
    assert 'Opening task, and latest request: "Paint the ledger."' in reverted.brief()
