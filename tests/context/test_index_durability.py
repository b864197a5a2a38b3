"""The index under real servers that compete, are killed, and find their files changed."""

import json
import sqlite3
from contextlib import ExitStack, closing

import pytest
from context_client import (
    Client,
    data_files,
    files_holding,
    new_sandbox,
    posix_only,
    run_command,
    wait_until,
    write_rollout,
)


@pytest.fixture
def sandbox(tmp_path):
    return new_sandbox(tmp_path)


def project_index(sandbox):
    (path,) = (sandbox.codex_home / "context-mode" / "content").rglob("index.db")
    return path


def log_is_empty(sandbox):
    """After a large write, the server moves the log into the index once it has replied."""
    try:
        return not project_index(sandbox).with_name("index.db-wal").stat().st_size
    except FileNotFoundError:
        return True


def test_eight_servers_write_to_a_new_index_and_lose_nothing(sandbox):
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(sandbox)) for _ in range(8)]
        calls = []
        for turn in range(6):
            for number, client in enumerate(clients):
                text = (
                    f"token{number}x{turn} is here.\n\n"
                    + "Some filler for the writer to hold its lock.\n" * 400
                )
                calls.append(
                    (client, client.start("ctx_index", content=text, source=f"note {number}-{turn}"))
                )
                calls.append((client, client.start("ctx_search", queries=["filler"])))
        replies = [client.finish(call) for client, call in calls]
        assert [reply.text for reply in replies if reply.failed] == []
        for number in range(8):
            found = clients[0].call("ctx_search", queries=[f"token{number}x{turn}" for turn in range(6)]).text
            assert all(f"] note {number}-{turn} " in found for turn in range(6))


def test_a_writer_waits_its_turn_and_readers_do_not(sandbox):
    with Client(sandbox) as client:
        client.call("ctx_index", content="okapi", source="first")
        with closing(sqlite3.connect(project_index(sandbox))) as other:
            other.execute("BEGIN IMMEDIATE")
            waiting = client.start("ctx_index", content="giraffe", source="second")
            for _ in range(20):
                assert "] first" in client.call("ctx_search", queries=["okapi"]).text
            assert not client.unclaimed
        assert not client.finish(waiting).failed


def test_a_kill_during_indexing_leaves_the_previous_content_whole(sandbox):
    old = "".join(f"Old line {number} about the okapi.\n" for number in range(2000))
    (sandbox.cwd / "new.txt").write_text(
        "".join(f"New line {n} about the tapir.\n" for n in range(1_000_000))
    )
    with Client(sandbox) as client:
        client.call("ctx_index", content=old, source="manual")
        log = project_index(sandbox).with_name("index.db-wal")
        client.start("ctx_index", path="new.txt", source="manual")
        wait_until(lambda: log.exists() and log.stat().st_size > 1_000_000)
        client.process.kill()
    with Client(sandbox) as client:
        assert client.call("ctx_search", queries=["tapir"]).text == "No match."
        assert "Old line 1999 about" in client.call("ctx_search", queries=["okapi 1999"]).text
        assert not client.call("ctx_index", content="It goes on.").failed
    with closing(sqlite3.connect(project_index(sandbox))) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert "".join(text for (text,) in db.execute("SELECT text FROM passages")) == old + "It goes on."


def test_a_kill_right_after_the_reply_loses_nothing(sandbox):
    text = "".join(f"Line {number} about the okapi.\n" for number in range(50_000))
    with Client(sandbox) as client:
        assert not client.call("ctx_index", content=text, source="manual").failed
        client.process.kill()
    with Client(sandbox) as client:
        assert "Line 49999 about" in client.call("ctx_search", queries=["okapi 49999"]).text


def test_a_purge_by_one_server_is_seen_by_another_that_has_just_searched(sandbox):
    with Client(sandbox) as one, Client(sandbox) as other:
        one.call("ctx_index", content="The okapi hides.")
        assert "hides" in other.call("ctx_search", queries=["okapi"]).text
        one.call("ctx_purge", confirm=True, scope="project")
        assert not files_holding(sandbox, "okapi")
        one.call("ctx_index", content="The tapir swims.")
        assert "swims" in one.call("ctx_search", queries=["tapir"]).text
        one.call("ctx_index", content="The lemur leaps.")
        reply = other.call("ctx_search", queries=["okapi", "tapir", "lemur"]).text
        assert ("hides" in reply, "swims" in reply, "leaps" in reply) == (False, True, True)


@posix_only
def test_an_index_deleted_by_hand_starts_afresh_under_running_servers(sandbox):
    with Client(sandbox) as one, Client(sandbox) as other:
        one.call("ctx_index", content="The okapi hides.")
        other.call("ctx_search", queries=["okapi"])
        one.call("ctx_index", content="The lemur leaps.")
        project_index(sandbox).unlink()
        assert not one.call("ctx_index", content="The tapir swims.").failed
        for client in one, other:
            reply = client.call("ctx_search", queries=["okapi", "tapir"]).text
            assert "swims" in reply and "hides" not in reply


def test_a_server_sees_what_another_adds_after_it_has_looked(sandbox):
    with Client(sandbox) as one, Client(sandbox) as other:
        one.call("ctx_index", content="The okapi hides.")
        assert other.call("ctx_search", queries=["tapir"]).text == "No match."
        one.call("ctx_index", content="The tapir swims.")
        assert "swims" in other.call("ctx_search", queries=["tapir"]).text


def test_damage_under_a_running_server_gives_a_clear_error(sandbox):
    with Client(sandbox) as client:
        client.call("ctx_index", content="The okapi hides.\n\n" * 40_000)
        wait_until(lambda: log_is_empty(sandbox))
        client.call("ctx_search", queries=["okapi"])
        path = project_index(sandbox)
        with path.open("r+b") as file:
            file.seek(8192)
            file.write(b"\xff" * (path.stat().st_size - 8192))
        reply = client.call("ctx_search", queries=["okapi"])
        assert reply.failed and "corrupt" in reply.text and "doctor" in reply.text
        assert "purge" in client.call("ctx_doctor").text


def test_a_large_write_leaves_no_large_log_while_a_reader_is_connected(sandbox):
    text = "".join(
        f"Paragraph {number} tells of the okapi and of its forest.\n\n" for number in range(30_000)
    )
    with Client(sandbox) as client:
        client.call("ctx_index", content="first")
        client.call("ctx_search", queries=["first"])
        client.call("ctx_index", content=text)
        wait_until(lambda: log_is_empty(sandbox))
        assert sum(path.stat().st_size for path in data_files(sandbox)) < 2.5 * len(text)


def test_the_journal_is_searched_for_its_own_thread_only_and_in_order(sandbox):
    def submit(thread, prompt):
        (rollout,) = sandbox.codex_home.rglob(f"rollout-*{thread}.jsonl")
        event = {"hook_event_name": "UserPromptSubmit", "session_id": thread, "cwd": str(sandbox.cwd)}
        payload = event | {"transcript_path": str(rollout), "turn_id": prompt[:9], "prompt": prompt}
        run_command(sandbox, "hook", "codex", "userpromptsubmit", stdin=json.dumps(payload).encode())

    def history():
        return client.call("ctx_search", queries=["okapi"], source="journal", sort="timeline").text

    with Client(sandbox) as client:
        submit(client.thread, "First of all, somebody has to feed the okapi")
        submit(write_rollout(sandbox), "Another thread's okapi")
        assert "feed the okapi" in history()
        submit(client.thread, "Okapi fed, now wash it")
        assert history().index("feed the okapi") < history().index("now wash it")
        assert "Another" not in history()
        client.call("ctx_purge", confirm=True, scope="session")
        assert history().startswith("No match.")
