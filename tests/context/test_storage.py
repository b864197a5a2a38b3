"""The data root: privacy, purging, statistics, faults, and many servers at once."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest
from context_client import (
    SERVER,
    Client,
    data_files,
    files_holding,
    posix_only,
    run_command,
    wait_until,
    write_rollout,
)
from context_client import client as client
from context_client import sandbox as sandbox
from context_client import shared as shared


def leave_traces(client, word):
    """Put `word` into the thread's journal, a stored run and the thread's index."""
    (rollout,) = client.sandbox.codex_home.rglob(f"*{client.thread}.jsonl")
    payload = {"session_id": client.thread, "transcript_path": str(rollout), "cwd": str(client.sandbox.cwd)}
    payload |= {"hook_event_name": "UserPromptSubmit", "turn_id": "1", "prompt": f"remember {word}"}
    assert (
        run_command(client.sandbox, "hook", "codex", "userpromptsubmit", stdin=json.dumps(payload).encode())
        == ""
    )
    client.python(f"print('{word} ' * 9999)")
    client.batch(f"echo {word}", queries=[word])
    assert f"remember {word}" in client.call("ctx_search", queries=[word], source="journal").text
    assert len(files_holding(client.sandbox, word)) >= 4


def test_a_session_purge_takes_this_thread_and_nothing_else(client):
    with Client(client.sandbox) as other:
        leave_traces(client, "aardvark")
        leave_traces(other, "bandicoot")
        client.call("ctx_index", content="capybara")
        assert not client.call("ctx_purge", confirm=True, scope="session", sessionId=client.thread).failed
        assert not files_holding(client.sandbox, "aardvark")
        assert "remember bandicoot" in other.call("ctx_search", queries=["bandicoot"], source="journal").text
        assert client.call("ctx_read", source="text-").text.endswith("capybara")
        leave_traces(client, "dugong")


def test_a_project_purge_takes_its_threads_and_index_while_other_servers_run(client):
    sandbox = client.sandbox
    (sandbox.root / "elsewhere").mkdir()
    foreign = sandbox.codex_home / "context-mode" / "content" / "0123456789abcdef.db"
    stranger = write_rollout(sandbox, sandbox.root / "elsewhere")
    with Client(sandbox) as other, Client(sandbox, thread=stranger) as outsider:
        leave_traces(other, "aardvark")
        other.call("ctx_index", content="aardvark")
        outsider.call("ctx_index", content="bandicoot")
        foreign.write_text("the npm tool's")
        assert not client.call("ctx_purge", confirm="true", scope="project").failed
        assert not files_holding(sandbox, "aardvark")
        assert files_holding(sandbox, "bandicoot")
        assert other.call("ctx_read", source="text-").failed
        assert not other.call("ctx_index", content="capybara").failed
    run_command(sandbox, "purge", "--all", "--yes")
    assert data_files(sandbox) == [foreign]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"scope": "project"}, "`confirm`"),
        ({"confirm": False, "scope": "project"}, "`confirm: true`"),
        ({"confirm": True}, "`scope`"),
        ({"confirm": True, "scope": "all"}, "`scope`"),
        ({"confirm": True, "scope": "session", "sessionId": "another"}, "`sessionId`"),
        ({"confirm": True, "scope": "project", "sessionId": "another"}, "`sessionId`"),
    ],
)
def test_an_unclear_purge_deletes_nothing(shared, arguments, expected):
    run = shared.python("print('x' * 9999)").run
    reply = shared.call("ctx_purge", **arguments)
    assert reply.failed and expected in reply.text
    assert not shared.call("ctx_read", source=run).failed


def test_stats_count_real_bytes(client):
    reply = client.python("import os; os.write(1, b'x' * 60000)")
    expected = f"1 call, 60,000 bytes processed, {reply.size:,} in replies"
    assert f"This thread ({client.thread}): {expected}" in client.call("ctx_stats").text
    assert json.loads(run_command(client.sandbox, "stats", "--json"))["threads"]["calls"] == {
        "ctx_execute": 1
    }


@posix_only
def test_data_is_private_whatever_the_umask_and_doctor_notices_when_it_is_not(sandbox):
    root = sandbox.root / "data"
    sandbox.env["CONTEXT_MODE_DIR"] = str(root)
    with Client(sandbox, command=["sh", "-c", 'umask 0; exec "$@"', "sh", *SERVER]) as client:
        client.batch("echo words")
        client.call("ctx_index", content="words")
        assert client.shell("umask").text.endswith("0000")
        assert {(path.is_dir(), path.stat().st_mode & 0o777) for path in root.rglob("*")} == {
            (True, 0o700),
            (False, 0o600),
        }
        next(root.rglob("index.db")).chmod(0o644)
        reply = client.call("ctx_doctor")
    assert reply.failed
    subprocess.run(re.search("Fix: (chmod .*)", reply.text)[1], shell=True, check=True)
    run_command(sandbox, "doctor")
    assert not (sandbox.codex_home / "context-mode").exists()


def test_a_relative_data_root_is_an_error(sandbox):
    sandbox.env["CONTEXT_MODE_DIR"] = "data"
    with Client(sandbox) as client:
        for reply in (client.python("print(1)"), client.call("ctx_doctor")):
            assert reply.failed and "CONTEXT_MODE_DIR is 'data', a relative path" in reply.text
    assert "relative" in run_command(sandbox, "stats", status=1)
    assert not (sandbox.project / "data").exists()


def test_a_corrupt_index_is_named_and_doctors_advice_works(client):
    client.call("ctx_index", content="words")
    (index,) = client.sandbox.codex_home.rglob("content/**/index.db")
    index.write_bytes(b"not a database" * 999)
    reply = client.call("ctx_search", queries=["words"])
    assert reply.failed and "corrupt" in reply.text and "doctor" in reply.text
    assert f"Fix: Delete {index}" in run_command(client.sandbox, "doctor", status=1)
    index.unlink()
    assert not client.call("ctx_index", content="words").failed


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(sandbox):
    private = ["unshare", "--mount", "--map-root-user"]
    if sys.platform != "linux" or subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace for a small disk")
    root = sandbox.env["CONTEXT_MODE_DIR"] = str(sandbox.root / "small")
    os.mkdir(root)
    mount = 'mount -t tmpfs -o size=1m,mode=700 small "$CONTEXT_MODE_DIR" && exec "$@"'
    with Client(sandbox, command=[*private, "sh", "-c", mount, "sh", *SERVER]) as client:
        client.call("ctx_index", content="kept words", source="first")
        assert "disk is full" in client.call("ctx_index", content="many words\n\n" * 300_000).text
        assert client.call("ctx_read", source="first").text.endswith("kept words")
        run = client.shell("seq 500000").text
        assert run.startswith("exit code: 0") and "disk is full" in run and run.endswith("\n500000")
        batch = client.batch("echo words", queries=["words"])
        assert batch.failed and "exit code: 0" in batch.text and "full" in batch.text
        assert "Fix: Free some space" in client.call("ctx_doctor").text
        assert not client.call("ctx_purge", confirm=True, scope="session").failed
        assert not client.call("ctx_index", content="more words").failed


def test_eight_servers_on_one_project_lose_nothing(sandbox):
    with ExitStack() as stack:
        servers = [stack.enter_context(Client(sandbox)) for _ in range(8)]
        started = []
        for note in range(6):
            for number, server in enumerate(servers):
                name = f"note{number}x{note}"
                commands = [{"label": name, "command": f"echo {name}"}]
                started += [
                    (
                        server,
                        server.start("ctx_index", content=f"{name} {'filler words ' * 500}", source=name),
                    ),
                    (server, server.start("ctx_search", queries=["filler"])),
                    (server, server.start("ctx_batch_execute", commands=commands, queries=[name])),
                ]
        assert [reply for server, request in started if (reply := server.finish(request)).failed] == []
        assert "48 sources" in servers[0].call("ctx_stats").text
        for name in (f"note{number}x{note}" for number in range(8) for note in range(6)):
            assert f"{name} filler" in servers[0].call("ctx_read", source=name).text
        assert not servers[0].call("ctx_doctor").failed


def test_idle_threads_expire_without_the_hooks_but_a_resumed_one_stays(sandbox):
    threads = [write_rollout(sandbox) for _ in range(2)]
    runs = []
    for thread, word in zip(threads, ("walrus", "zebra"), strict=True):
        with Client(sandbox, thread=thread) as client:
            runs.append(client.python(f"print('{word} ' * 9999)").run)
    for path in (sandbox.codex_home / "context-mode").rglob("*"):
        os.utime(path, (1, 1))
    with Client(sandbox, thread=threads[1]) as client:
        client.python("pass")
        wait_until(lambda: not (sandbox.codex_home / "context-mode/sessions/hookrig" / threads[0]).exists())
        assert "zebra" in client.call("ctx_read", source=runs[1]).text
