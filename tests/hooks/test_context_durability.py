import json
import os
import random
import time

import pytest
from journal_threads import HOOKS, Thread, thread_fixture  # noqa: F401

from hookrig.hooks.context.data import threads_of

TASK = "Fix the rounding of invoice totals."
FIELDS = {"prompt": "Go on.", "tool_name": "Bash", "tool_input": {"command": "ls"}, "source": "compact"}
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits and modes")


def test_32_concurrent_hooks_lose_no_event_in_a_new_journal(thread):
    calls = [
        {"tool_name": "Bash", "tool_input": {"command": f"job {n}"}, "tool_use_id": f"c{n}"}
        for n in range(16)
    ]
    processes = []
    for call in calls:
        thread.finish(call)
        processes.append(thread.launch("PostToolUse", **call, tool_response=""))
        processes.append(thread.launch("UserPromptSubmit", prompt=call["tool_use_id"]))
    assert {process.communicate(timeout=120)[0] for process in processes} == {b""}
    assert sorted(thread.texts()) == sorted(
        text for n in range(16) for text in (f"c{n}", f"job {n}\n[exit 0]")
    )


def test_killing_hooks_at_random_moments_corrupts_nothing(thread):
    thread.prompt(TASK)
    pick = random.Random(5)
    journal = thread.folder / "journal.jsonl"
    for number in range(25):
        size = journal.stat().st_size
        process = thread.launch("Stop", last_assistant_message="x" * 900_000)
        # Half of the kills are aimed at the write itself.
        while number % 2 and process.poll() is None and journal.stat().st_size == size:
            time.sleep(0)
        time.sleep(0 if number % 2 else pick.uniform(0, 0.08))
        process.kill()
        process.communicate(timeout=60)
        thread.shell(f"job {number}")
    # Every kill may have come in time, so one conclusion is left to finish.
    thread.stop("x" * 900_000)
    texts = thread.texts()
    assert [text for text in texts if text.startswith("job")] == [f"job {n}\n[exit 0]" for n in range(25)]
    assert {len(text) for text in texts if text.startswith("x")} == {900_000}
    assert all(json.loads(line) for line in journal.read_bytes().splitlines())
    assert TASK in thread.brief()


def test_a_write_cut_at_any_byte_loses_and_repeats_no_outcome(thread):
    thread.prompt(TASK)
    journal, digest = thread.folder / "journal.jsonl", thread.folder / "digest.json"
    size, old_digest = journal.stat().st_size, digest.read_bytes()
    for name in "ab":
        thread.finish({"tool_use_id": name, "tool_input": {"command": name}}, 1)
    brief, texts, whole = thread.brief(), thread.texts(), journal.read_bytes()
    for cut in range(size, len(whole), 11):
        journal.write_bytes(whole[:cut])
        digest.write_bytes(old_digest if cut % 2 else old_digest[:cut])
        assert (thread.brief(), thread.texts()) == (brief, texts)


@pytest.mark.parametrize("line", [0, 2])
def test_a_damaged_line_costs_only_itself(thread, line):
    thread.prompt("Say hello to the team.")
    thread.prompt(TASK)
    journal = thread.folder / "journal.jsonl"
    lines = journal.read_bytes().splitlines(keepends=True)
    lines[line] = b"\0\xff\n"
    journal.write_bytes(b"".join(lines))
    assert TASK in thread.brief()
    assert thread.texts()[-1] == TASK


def test_a_journal_from_a_later_release_is_left_alone(thread):
    thread.prompt(TASK)
    (thread.folder / "journal.jsonl").write_bytes(b'{"version":2}\n')
    assert "upgrade" in thread.run("Stop", last_assistant_message="Done.")["systemMessage"]
    assert (thread.folder / "journal.jsonl").read_bytes() == b'{"version":2}\n'


def check_that_the_turn_goes_on(thread, options):
    replies = {event: thread.run(event, options, **FIELDS) for event in HOOKS}
    assert TASK in replies["SessionStart"].pop("hookSpecificOutput")["additionalContext"]
    assert all(reply.keys() <= {"systemMessage"} for reply in replies.values())
    assert replies["UserPromptSubmit"]
    return replies


@posix_only
@pytest.mark.parametrize("spare_bytes", [0, 20])
def test_a_full_disk_never_stops_the_turn(thread, spare_bytes):
    import resource

    thread.prompt(TASK)
    limit = (thread.folder / "journal.jsonl").stat().st_size + spare_bytes
    options = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))}
    replies = check_that_the_turn_goes_on(thread, options)
    assert replies["PreToolUse"] == replies["PostToolUse"] == {}
    thread.prompt("There is room again.")
    assert thread.texts() == [TASK, "There is room again."]


@posix_only
def test_a_read_only_disk_never_stops_the_turn(thread):
    thread.prompt(TASK)
    if os.geteuid() == 0:
        # Modes do not bind root. A lock that cannot be opened for writing fails at the same point.
        (thread.folder / "lock").unlink()
        (thread.folder / "lock").mkdir()
    for path in [*thread.folder.iterdir(), thread.folder]:
        path.chmod(0o500)
    try:
        check_that_the_turn_goes_on(thread, {})
    finally:
        thread.folder.chmod(0o700)


def idle_thread(root, days):
    thread = Thread(root)
    thread.prompt(TASK)
    (thread.folder / "runs").mkdir()
    (thread.folder / "runs/1").write_text("output")
    backdate(thread.folder, days)
    return thread


def backdate(folder, days):
    for path in [folder, *folder.rglob("*")]:
        os.utime(path, (time.time() - days * 86400,) * 2)


def test_only_idle_threads_that_are_provably_ours_expire(thread):
    old, recent, current, unowned, busy = (idle_thread(thread.root, days) for days in (31, 29, 99, 99, 99))
    (unowned.folder / "thread.json").unlink()
    (busy.folder / "runs/2").write_text("new output")
    data = thread.root / "codex/context-mode"
    others = [data / "content/hookrig/project/index.db", data / "sessions/npm.db"]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("kept")
        backdate(path, 99)

    current.stop()

    assert threads_of(str(thread.project)) == sorted([recent.id, current.id, busy.id])
    assert all(path.exists() for path in (*others, old.rollout, unowned.folder))
    assert not (data / "sessions/hookrig/expired").exists()
    assert TASK in current.brief()


def test_a_backlog_goes_in_small_steps(thread):
    threads = [idle_thread(thread.root, 40) for _ in range(70)]
    with (threads[0].folder / "runs/1").open("wb") as large:
        large.truncate(30_000_000)
    backdate(threads[0].folder, 40)
    root = thread.folder.parent

    def files_left():
        return sum(path.name == "1" for path in root.rglob("*"))

    thread.stop()
    assert files_left() > 60
    for _ in range(40):
        thread.stop()
    assert files_left() == 0
    assert threads_of(str(thread.project)) == [thread.id]
