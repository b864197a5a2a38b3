"""The stdio loop, the tool list and each call's identity."""

import asyncio
import json
import shutil
import subprocess
import sys
import time
import uuid
from importlib.metadata import version

import pytest
from context_client import SERVER, Client, new_sandbox, write_rollout
from context_client import client as client
from context_client import sandbox as sandbox
from context_client import shared as shared
from every_tool import page as page
from every_tool import tour
from hypothesis import given, settings
from hypothesis import strategies as st

from hookrig.context.catalog import TOOLS
from hookrig.context.execution.runtimes import LANGUAGES

WHERE = "import os; print(os.getcwd())"
PEER_PARAMETERS = {
    "ctx_execute": "language code timeout background cwd intent",
    "ctx_execute_file": "path language code timeout intent",
    "ctx_batch_execute": "commands queries timeout concurrency cwd query_scope",
    "ctx_index": "content path source include exclude extensions maxDepth maxFiles "
    "respectGitignore followSymlinks",
    "ctx_search": "queries limit source contentType sort",
    "ctx_fetch_and_index": "url source requests concurrency force ttl",
    "ctx_purge": "confirm scope sessionId",
    "ctx_stats": "",
    "ctx_doctor": "",
}


def test_the_tool_list_fits_with_every_language_and_has_the_npm_tools_parameters(shared):
    reply = shared.request("tools/list")
    tools = {tool["name"]: tool["inputSchema"]["properties"] for tool in reply["result"]["tools"]}
    assert set(tools) == {*PEER_PARAMETERS, "ctx_read"}
    for name, parameters in PEER_PARAMETERS.items():
        assert set(tools[name]) == set(parameters.split())
    for name in ("ctx_execute", "ctx_execute_file"):
        tools[name]["language"]["enum"] = list(LANGUAGES)
    assert len(json.dumps(reply, separators=(",", ":"))) <= 6000


def test_only_harmless_tools_escape_approval(shared):
    def needs_approval(hints):
        return not hints.get("readOnlyHint") and (hints["destructiveHint"] or hints["openWorldHint"])

    tools = shared.request("tools/list")["result"]["tools"]
    assert {tool["name"] for tool in tools if needs_approval(tool["annotations"])} == {
        *("ctx_execute", "ctx_execute_file", "ctx_batch_execute", "ctx_fetch_and_index", "ctx_purge")
    }


@pytest.mark.parametrize(
    ("asked", "agreed"),
    [("2025-06-18", "2025-06-18"), ("2025-03-26", "2024-11-05"), ("1999-01-01", "2025-11-25")],
)
def test_the_handshake(shared, asked, agreed):
    result = shared.request("initialize", {"protocolVersion": asked})["result"]
    assert result["protocolVersion"] == agreed
    assert result["serverInfo"] == {"name": "context-mode", "version": version("hookrig")}


def test_unknown_methods_and_tools_are_refused(shared):
    assert shared.request("server/discover")["error"]["code"] == -32601
    assert shared.request("tools/call", {"name": "ctx_upgrade"})["error"]["code"] == -32602


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"{", -32700),
        (b"\xff\xfe", -32700),
        (b"[" * 200_000, -32700),
        (b"[]", -32600),
        (b"7" * (65 << 20), -32600),
    ],
    ids=["cut", "not UTF-8", "deep", "array", "huge"],
)
def test_a_bad_line_gets_one_error_and_the_loop_goes_on(shared, line, code):
    shared.write(line)
    assert shared.answer(None)["error"]["code"] == code
    assert shared.request("ping")["result"] == {} and shared.unclaimed == []


def test_calls_run_beside_each_other(client):
    code = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.01)"
    waiting = client.start("ctx_execute", language="python", code=code)
    assert client.request("ping")["result"] == {}
    client.python("open('go', 'w')")
    assert not client.finish(waiting).failed


def test_progress_goes_to_those_who_ask(client):
    (client.sandbox.project / "notes.md").write_text("# Notes\n\nSome words.\n")
    client.call("ctx_index", {"threadId": client.thread, "progressToken": 7}, path="notes.md")
    assert client.unclaimed[0]["params"]["progressToken"] == 7


SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(codec=None), max_size=8)
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
METHODS = st.sampled_from(["initialize", "ping", "tools/call", "notifications/cancelled"]) | VALUES
PARAMS = st.dictionaries(
    st.sampled_from(["name", "arguments", "_meta", "requestId", "protocolVersion"]),
    VALUES | st.just("ctx_stats"),
)
MESSAGES = st.fixed_dictionaries({}, optional={"id": VALUES, "method": METHODS, "params": PARAMS | VALUES})


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory):
    with Client(new_sandbox(tmp_path_factory.mktemp("fuzzed"))) as started:
        yield started


@settings(max_examples=400)
@given(st.binary(max_size=30) | (MESSAGES | VALUES).map(lambda value: json.dumps(value).encode()))
def test_no_line_stops_the_server(fuzzed, line):
    fuzzed.write(line)
    assert fuzzed.request("ping")["result"] == {}
    while fuzzed.unclaimed:
        message = fuzzed.unclaimed.pop()
        assert message["jsonrpc"] == "2.0" and ("result" in message) != ("error" in message)


# Nothing here is run, fetched or read from outside the sandbox: the code, path and address are fixed.
FIXED = {
    "ctx_execute": {"language": "shell", "code": "true"},
    "ctx_batch_execute": {"commands": [{"label": "a", "command": "echo a"}]},
    "ctx_index": {"content": "some words", "path": None},
    "ctx_search": {},
    "ctx_read": {},
    "ctx_purge": {},
}
PLAUSIBLE = {
    "ctx_search": {"queries": ["words"]},
    "ctx_read": {"source": "text"},
    "ctx_purge": {"confirm": True},
}


@settings(max_examples=300)
@given(st.sampled_from(list(FIXED)), st.data())
def test_no_argument_causes_an_unexpected_failure(fuzzed, tool, data):
    names = st.sampled_from(TOOLS[tool].arguments.__struct_encode_fields__)
    arguments = PLAUSIBLE.get(tool, {}) | data.draw(st.dictionaries(names, VALUES, max_size=2)) | FIXED[tool]
    assert "unexpectedly" not in fuzzed.call(tool, **arguments).text


def test_each_call_runs_in_its_own_threads_project(client):
    elsewhere = client.sandbox.root / "elsewhere"
    elsewhere.mkdir()
    newer = write_rollout(client.sandbox, elsewhere, folder="archived_sessions")
    assert client.python(WHERE).text.endswith(str(client.sandbox.project))
    assert client.python(WHERE, meta={"threadId": newer}).text.endswith(str(elsewhere))
    elsewhere.rmdir()
    assert "no longer exists" in client.python(WHERE, meta={"threadId": newer}).text


def test_a_call_without_a_verified_thread_fails_and_says_why(shared):
    impostor = write_rollout(shared.sandbox, header_id=str(uuid.uuid4()))
    causes = {"malformed": "../*", "no rollout": str(uuid.uuid4()), "belongs to": impostor, "missing": None}
    for cause, thread in causes.items():
        reply = shared.python("open('ran', 'w')", meta={"threadId": thread})
        assert reply.failed and cause in reply.text
    assert "--project" in shared.python("open('ran', 'w')", meta={}).text
    assert not (shared.sandbox.project / "ran").exists()


def test_a_thread_that_was_verified_is_checked_again(client):
    # Only folders that have been still for a moment are remembered.
    time.sleep(0.1)
    assert not client.call("ctx_stats").failed
    write_rollout(client.sandbox, thread=client.thread, folder="archived_sessions")
    assert "ambiguous" in client.call("ctx_stats").text
    shutil.rmtree(client.sandbox.codex_home / "sessions")
    assert not client.call("ctx_stats").failed


def test_a_first_record_that_is_rewritten_in_place_is_noticed(client):
    time.sleep(0.1)
    assert not client.call("ctx_stats").failed
    (rollout,) = client.sandbox.codex_home.rglob(f"rollout-*{client.thread}.jsonl")
    rollout.write_bytes(rollout.read_bytes().replace(client.thread.encode(), str(uuid.uuid4()).encode()))
    assert "belongs to" in client.call("ctx_stats").text


def test_the_official_client_calls_every_tool(sandbox, page):
    mcp = pytest.importorskip("mcp")
    project = sandbox.root / "named"
    project.mkdir()
    server = mcp.StdioServerParameters(
        command=SERVER[0], args=[*SERVER[1:], "--project", str(project)], env=sandbox.env
    )

    async def converse():
        async with mcp.Client(server) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == set(TOOLS)
            for tool, arguments, expected in tour(project, page):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error and expected in result.content[0].text

    asyncio.run(converse())


@pytest.mark.parametrize("arguments", [[], ["hook", "codex", "stop"]])
def test_the_server_and_the_hooks_start_without_heavy_imports(sandbox, arguments):
    command = [sys.executable, "-X", "importtime", *SERVER[1:], *arguments]
    line = b'{"id": 1, "method": "tools/list"}\n'
    done = subprocess.run(command, env=sandbox.env, input=line, capture_output=True, timeout=60, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "hookrig.context.cli" in imported
    assert not imported & {"typer", "rich", "sqlite3", "psutil", "urllib3", "asyncio"}
