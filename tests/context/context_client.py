"""Start the context-mode server in a sandbox and talk to it, line by line."""

import itertools
import json
import os
import re
import subprocess
import sys
import threading
import time
import uuid
from queue import SimpleQueue
from typing import NamedTuple

import psutil
import pytest

from hookrig.harness import create_sandbox

SERVER = [sys.executable, "-m", "hookrig.context"]
PATIENCE = 120

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and signals")


class Reply(NamedTuple):
    text: str
    failed: bool

    @property
    def run(self):
        return re.search(r"run-[0-9a-f]{8}", self.text)[0]

    @property
    def size(self):
        return len(self.text.encode())


def write_rollout(sandbox, project=None, thread=None, folder="sessions/2027/01/02", header_id=None):
    """A rollout's first record, as Codex writes it. Returns the thread's id."""
    thread = thread or str(uuid.uuid4())
    path = sandbox.codex_home / folder / f"rollout-2027-01-02T10-00-00-{thread}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    header = {
        "type": "session_meta",
        "payload": {"id": header_id or thread, "cwd": str(project or sandbox.cwd)},
    }
    path.write_text(json.dumps(header) + "\n", encoding="utf-8")
    return thread


class Client:
    def __init__(self, sandbox, *arguments, thread=None, command=SERVER):
        self.sandbox = sandbox
        self.thread = thread or write_rollout(sandbox)
        self.process = subprocess.Popen(
            [*command, *arguments],
            env=sandbox.env,
            cwd=sandbox.cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unclaimed = []
        self._ids = itertools.count(1)
        self._inbox = SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._inbox.put(line)
        self._inbox.put(None)

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, method, params=None):
        request_id = f"request {next(self._ids)}"
        self.write(
            json.dumps({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}).encode()
        )
        return request_id

    def cancel(self, request_id):
        message = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}}
        self.write(json.dumps(message).encode())

    def answer(self, request_id):
        while not (found := [message for message in self.unclaimed if message.get("id") == request_id]):
            line = self._inbox.get(timeout=PATIENCE)
            assert line, "the server ended"
            self.unclaimed.append(json.loads(line))
        self.unclaimed.remove(found[0])
        return found[0]

    def request(self, method, params=None):
        return self.answer(self.send(method, params))

    def start(self, tool, meta=None, **arguments):
        meta = {"threadId": self.thread} if meta is None else meta
        return self.send("tools/call", {"name": tool, "arguments": arguments, "_meta": meta})

    def finish(self, request_id):
        result = self.answer(request_id)["result"]
        return Reply(result["content"][0]["text"], result["isError"])

    def call(self, tool, meta=None, **arguments):
        return self.finish(self.start(tool, meta, **arguments))

    def shell(self, code, **arguments):
        return self.call("ctx_execute", language="shell", code=code, **arguments)

    def python(self, code, **arguments):
        return self.call("ctx_execute", language="python", code=code, **arguments)

    def batch(self, *commands, **arguments):
        labelled = [{"label": f"step {number}", "command": one} for number, one in enumerate(commands, 1)]
        return self.call("ctx_batch_execute", commands=labelled, **arguments)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self._reader.join(PATIENCE)


def new_sandbox(root, layout="plain"):
    sandbox = create_sandbox(root, layout)
    # So that `python` is found, and is no version manager's shim, which would look for the real home.
    sandbox.env["PATH"] = os.path.dirname(sys.executable) + os.pathsep + sandbox.env["PATH"]
    return sandbox


def run_command(sandbox, *arguments, status=0, stdin=b""):
    done = subprocess.run(
        [*SERVER, *map(str, arguments)],
        env=sandbox.env,
        cwd=sandbox.cwd,
        input=stdin,
        capture_output=True,
        timeout=PATIENCE,
    )
    output = (done.stdout + done.stderr).decode()
    assert done.returncode == status, output
    assert "Traceback" not in output
    return output


def data_files(sandbox):
    return [path for path in (sandbox.codex_home / "context-mode").rglob("*") if path.is_file()]


def files_holding(sandbox, text):
    return [path for path in data_files(sandbox) if text.encode() in path.read_bytes()]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def sandbox(tmp_path):
    return new_sandbox(tmp_path)


@pytest.fixture
def client(sandbox):
    with Client(sandbox) as started:
        yield started


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One server for the tests that do not mind each other."""
    with Client(new_sandbox(tmp_path_factory.mktemp("shared"))) as started:
        yield started
