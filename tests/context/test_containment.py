"""No process outlives its call or the server."""

import os
import signal
import sys

import psutil
import pytest
from context_client import Client, is_gone, posix_only, wait_until
from context_client import client as client
from context_client import sandbox as sandbox

# A child, and a daemon that leaves the session, loses its parent, ignores SIGTERM and keeps stdout open.
TREE = """import os, subprocess, sys, time
sleeper = '''import os, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
open(f"{os.getpid()}.pid", "w").close()
time.sleep(100)'''
subprocess.Popen([sys.executable, "-c", sleeper])
env = {} if sys.platform == "linux" else None
daemon = f"import subprocess, sys; subprocess.Popen(sys.argv[1:], start_new_session=True, env={env})"
subprocess.run([sys.executable, "-c", daemon, sys.executable, "-c", sleeper])
open(f"{os.getpid()}.pid", "w").close()
while not os.path.exists("finish"):
    time.sleep(0.01)
"""
# A keeper as it runs where orphans cannot be adopted, which is macOS.
WITHOUT_ADOPTION = """from hookrig.context.execution import keepers
from hookrig.context.cli import main
keepers.START_KEEPER = keepers.START_KEEPER.replace("main()", "main(adopt=False)")
main()"""


def grow_tree(client, code=TREE, **arguments):
    request = client.start("ctx_execute", language="python", code=code, **arguments)
    wait_until(lambda: len(list(client.sandbox.project.glob("*.pid"))) == 3)
    return request, [psutil.Process(int(path.stem)) for path in client.sandbox.project.glob("*.pid")]


def assert_all_end(processes):
    wait_until(lambda: all(map(is_gone, processes)))


def test_what_a_command_leaves_behind_is_ended_and_does_not_hold_the_call(client):
    request, tree = grow_tree(client)
    (client.sandbox.project / "finish").touch()
    reply = client.finish(request)
    assert not reply.failed and "background processes left running" in reply.text
    assert_all_end(tree)


def test_a_timeout_ends_the_tree(client):
    request, tree = grow_tree(client, timeout=8000)
    assert client.finish(request).text.startswith("timeout")
    assert_all_end(tree)


def test_a_cancellation_ends_the_tree_and_no_other(client):
    request, tree = grow_tree(client)
    other = client.start(
        "ctx_execute", language="python", code=TREE.split("\n")[0] + "\n" + TREE[TREE.index("while") :]
    )
    client.cancel(request)
    assert_all_end(tree)
    (client.sandbox.project / "finish").touch()
    assert client.finish(other) == ("exit code: 0\n(no output)", False)
    assert client.unclaimed == []


@pytest.mark.parametrize("end", ["stdin", "terminate", "kill"])
def test_nothing_outlives_the_server(client, end):
    _, tree = grow_tree(client)
    helpers = psutil.Process(client.process.pid).children(recursive=True)
    client.process.stdin.close() if end == "stdin" else getattr(client.process, end)()
    assert_all_end([*tree, *helpers])
    client.process.wait(30)
    # Windows ends a process without a word, and there is no keeper to tidy up after it.
    if os.name == "posix" or end == "stdin":
        assert not list(client.sandbox.temp.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can adopt orphans")
def test_a_process_that_keeps_changing_its_id_is_caught(client):
    code = """import os, time
end = time.time() + 20
while time.time() < end:
    if os.fork(): os._exit(0)
    os.setsid()
    time.sleep(0.001)"""
    assert "could not end" not in client.python(code).text
    (keeper,) = psutil.Process(client.process.pid).children()
    assert keeper.children() == []


@posix_only
def test_an_idle_keeper_ends_with_the_server(client):
    client.request("tools/list")
    client.shell("true")
    (keeper,) = psutil.Process(client.process.pid).children()
    client.process.kill()
    assert_all_end([keeper])


@posix_only
def test_a_command_may_tidy_up_before_it_is_killed(client):
    code = """import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: (time.sleep(0.25), open("tidied", "w").close(), sys.exit()))
open("started", "w").close()
for _ in range(9999):
    time.sleep(0.01)"""
    request = client.start("ctx_execute", language="python", code=code)
    wait_until((client.sandbox.project / "started").exists)
    client.cancel(request)
    wait_until((client.sandbox.project / "tidied").exists)


@posix_only
@pytest.mark.parametrize("number", [15, 9])
def test_the_server_carries_on_when_a_keeper_is_killed(client, number):
    request = client.start("ctx_execute", language="shell", code="touch started; sleep 99")
    wait_until((client.sandbox.project / "started").exists)
    keeper, *tree = psutil.Process(client.process.pid).children(recursive=True)
    keeper.send_signal(signal.Signals(number))
    reply = client.finish(request)
    assert reply.failed and "timeout" not in reply.text
    assert_all_end(tree)
    assert client.shell("echo again").text.endswith("again")


@posix_only
def test_orphans_are_found_where_they_cannot_be_adopted(sandbox):
    with Client(sandbox, command=[sys.executable, "-c", WITHOUT_ADOPTION]) as client:
        _, tree = grow_tree(client, TREE.replace("env = {}", "env = None"))
        client.process.kill()
        assert_all_end(tree)
