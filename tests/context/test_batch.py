"""ctx_batch_execute."""

import json
import re

from context_client import Client, files_holding, posix_only
from context_client import client as client
from context_client import sandbox as sandbox
from context_client import shared as shared

pytestmark = posix_only


def test_commands_run_unaltered_and_each_has_its_exit_code(shared):
    reply = shared.batch(
        "for animal in okapi; do echo the $animal eats leaves; done",
        "echo no such depot >&2; exit 7",
        "echo unrelated words",
        queries=["what does the okapi eat"],
    )
    assert reply.failed
    assert re.findall(r"step \d: exit code: (\d)", reply.text) == ["0", "7", "0"]
    assert "the okapi eats leaves" in reply.text and "no such depot" in reply.text
    assert "unrelated words" not in reply.text
    assert shared.call("ctx_read", source=reply.run).text.endswith("\n1: the okapi eats leaves")


def test_without_queries_the_output_is_shown(shared):
    assert re.search("step 1 ---\none\n.*step 2 ---\ntwo$", shared.batch("echo one", "echo two").text)


def test_output_is_indexed_for_this_thread_alone_and_masked(client):
    token = "ghp_" + "a1B2" * 9
    client.call("ctx_batch_execute", commands=[{"label": token, "command": f"echo first wombat {token}"}])
    own = client.batch("echo second wombat", queries=["wombat"])
    assert "second wombat" in own.text and "first wombat" not in own.text
    assert "first wombat" in client.batch("true", queries=["wombat"], query_scope="global").text
    assert "first wombat" in client.call("ctx_search", queries=["wombat"]).text
    assert not files_holding(client.sandbox, token)
    with Client(client.sandbox) as other:
        assert "first" not in other.call("ctx_search", queries=["wombat"]).text
        assert other.call("ctx_read", source=own.run).failed


def test_concurrent_commands_run_at_once(client):
    meet = "touch {}; until [ -e {} ]; do sleep 0.01; done"
    assert not client.batch(meet.format("a", "b"), meet.format("b", "a"), concurrency=2, timeout=30000).failed


def test_a_serial_batch_shares_its_timeout_and_a_concurrent_one_does_not(shared):
    serial = shared.batch("sleep 99", "echo late", timeout=1500)
    assert "step 1: timeout: stopped" in serial.text and "step 2: timeout: not started" in serial.text
    assert (
        "step 3: exit code: 0"
        in shared.batch("sleep 99", "sleep 99", "true", timeout=4000, concurrency=2).text
    )


def test_the_largest_batch_fits_a_reply_with_every_exit_code(shared):
    command = "seq 2000 | sed 's/^/项目 yak /' | tee /dev/stderr; exit 1"
    commands = [{"label": "标签" * 200, "command": command}] * 50
    for queries in ([], ["yak " * 99] * 20):
        reply = shared.call("ctx_batch_execute", commands=commands, queries=queries, concurrency=2)
        assert reply.size <= 8000 and reply.text.count("exit code: 1") == 50


def test_what_is_too_large_to_index_is_still_searched(client):
    reply = client.batch("yes all is well here | head -500000; echo the boiler burst", queries=["boiler"])
    assert "a batch indexes 4 MiB" in reply.text and "500001: the boiler burst" in reply.text


def test_arrays_numbers_and_booleans_may_come_as_strings(shared):
    commands = json.dumps([{"label": "a", "command": "echo quoted tapir"}])
    reply = shared.call("ctx_batch_execute", commands=commands, queries="tapir", concurrency="2", cwd=None)
    assert "quoted tapir" in reply.text
    assert "`commands[0]`" in shared.call("ctx_batch_execute", commands=[{"label": "a"}]).text
