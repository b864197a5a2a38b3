"""Our product and the peer behind one interface, each in a home, a project and a thread of its own."""

import json
import shlex
import subprocess
import sys
import uuid
from pathlib import Path

import peer
from mcp_session import McpSession
from our_hooks import generated_hooks
from timing import run_process

SCRIPTS = Path(sys.executable).parent
# They make a real rollout's first line 22 kB long.
BASE_INSTRUCTIONS = "Work in the user's project.\n" * 750
TURN = "019b0000-0000-7000-8000-000000000001"


def rollout_line(kind, payload):
    record = {"timestamp": "2026-06-01T09:00:00.000Z", "type": kind, "payload": payload}
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def disk_bytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


class Side:
    def __init__(self, folder):
        self.home = folder / "home"
        self.project = folder / "project"
        self.env = peer.environment(self.home)
        self.codex_home = Path(self.env["CODEX_HOME"])
        subprocess.run(["git", "init", "-q", self.project], env=self.env, check=True)
        self.start_thread()

    def start_thread(self, day="2026/06/01"):
        """Later hooks and servers belong to a new thread, whose rollout starts as Codex starts one."""
        self.thread = str(uuid.uuid4())
        name = f"rollout-{day.replace('/', '-')}T09-00-00-{self.thread}.jsonl"
        self.rollout = self.codex_home / "sessions" / day / name
        self.rollout.parent.mkdir(parents=True, exist_ok=True)
        meta = {"id": self.thread, "session_id": self.thread, "cwd": str(self.project), "source": "cli"}
        meta |= {"originator": "codex-tui", "cli_version": "0.163.0"}
        self.record("session_meta", meta | {"base_instructions": {"text": BASE_INSTRUCTIONS}})

    def record(self, kind, payload):
        with self.rollout.open("a", encoding="utf-8") as rollout:
            rollout.write(rollout_line(kind, payload))

    def payload(self, event, **fields):
        return {
            "session_id": self.thread,
            "transcript_path": str(self.rollout),
            "cwd": str(self.project),
            "hook_event_name": event,
            "model": "gpt-5.5",
            **({} if event == "PreCompact" else {"permission_mode": "default"}),
            **({} if event == "SessionStart" else {"turn_id": TURN}),
            **fields,
        }

    def hook(self, event, command=None, **fields):
        """The context hook for `event`, or another `command`, through a shell as Codex launches it."""
        payload = json.dumps(self.payload(event, **fields), ensure_ascii=False).encode()
        reply = self.run("sh", "-c", command or self.hook_command(event), stdin=payload)
        # Our hooks report their own failures in a successful reply.
        return reply.reject("hook was skipped", "hook could not start")

    def run(self, *argv, stdin=b"", status=0):
        return run_process(argv, self.env, self.project, stdin, status)

    def command(self, *arguments):
        return self.run(*self.program(), *arguments)

    def hook_subcommand(self, event):
        return shlex.join([*self.program(), "hook", "codex", event.lower()])

    def server(self):
        return McpSession(self.name, self.server_command(), self.env, self.project, self.thread)

    def disk_bytes(self):
        return disk_bytes(self.codex_home / "context-mode")


class Ours(Side):
    name = "our server"

    def server_command(self):
        return [sys.executable, "-I", "-m", "hookrig.context"]

    def program(self):
        return [str(SCRIPTS / "context-mode")]

    def hookrig(self, *arguments, status=0):
        return self.run(SCRIPTS / "hookrig", *arguments, status=status)

    def hook_command(self, event, pack="context", group=0):
        return generated_hooks(pack)["hooks"][event][group]["hooks"][0]["command"]


class Peer(Side):
    name = "the peer's server"

    def server_command(self):
        return peer.server_command()

    def program(self):
        return peer.server_command()

    def hook_command(self, event):
        return shlex.join(peer.hook_command(event))
