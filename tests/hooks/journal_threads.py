"""A thread for tests that need thousands of events, or rollout records that no engine can script."""

import json
import os
import subprocess
import sys
import uuid
from importlib import import_module
from pathlib import Path

import pytest

from hookrig.hooks import launch
from hookrig.hooks.context.history import read_journal
from hookrig.hooks.packs import PACKS

HOOKS = {hook.event: hook for hook in PACKS["context"].hooks}


class Thread:
    """Appends to a rollout as Codex does, and calls the hooks in this process."""

    def __init__(self, root, thread_id=None, file_id=None, **header):
        self.root = root
        self.id = thread_id or str(uuid.uuid4())
        self.project = root / "project"
        self.folder = root / "codex/context-mode/sessions/hookrig" / self.id
        ids = f"{self.id}_{file_id}" if file_id else self.id
        self.rollout = root / f"codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{ids}.jsonl"
        self.rollout.parent.mkdir(parents=True, exist_ok=True)
        self.write("session_meta", {"id": self.id, "cwd": str(self.project), **header})

    def write(self, kind, payload):
        with self.rollout.open("a", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps({"type": kind, "payload": payload}) + "\n")

    def item(self, kind, call_id, **fields):
        self.write("event_msg", {"type": "item_completed", "item": {"type": kind, "id": call_id, **fields}})

    def payload(self, event, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.rollout), "cwd": str(self.project)}
        return {**common, "hook_event_name": event, **fields}

    def hook(self, event, **fields):
        module, name = HOOKS[event].function.split(":")
        return getattr(import_module(f"hookrig.hooks.{module}"), name)(self.payload(event, **fields))

    def launch(self, event, options=None, **fields):
        """Start the hook as a process of its own, with the payload waiting on its stdin."""
        path = self.root / f"payload-{uuid.uuid4()}"
        path.write_text(json.dumps(self.payload(event, **fields)), encoding="utf-8")
        # On Windows a venv's python.exe is a launcher, and killing it could leave the hook behind.
        argv = [sys._base_executable, "-I", "-S", "-B", launch.__file__, HOOKS[event].name]
        with path.open("rb") as stdin:
            return subprocess.Popen(argv, stdin=stdin, stdout=subprocess.PIPE, **(options or {}))

    def run(self, event, options=None, **fields):
        process = self.launch(event, options, **fields)
        stdout, _ = process.communicate(timeout=60)
        assert process.returncode == 0
        return json.loads(stdout or "{}")

    def prompt(self, text):
        self.write("event_msg", {"type": "task_started"})
        return self.hook("UserPromptSubmit", prompt=text)

    def stop(self, message="Done."):
        return self.hook("Stop", last_assistant_message=message)

    def begin(self, tool, tool_input):
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"call_{uuid.uuid4().hex}"}
        self.hook("PreToolUse", **call)
        return call

    def finish(self, call, exit_code=0, output="", **fields):
        self.item(
            "CommandExecution",
            call["tool_use_id"],
            command=["/bin/bash", "-lc", call["tool_input"]["command"]],
            status="failed" if exit_code else "completed",
            exit_code=exit_code,
            aggregated_output=output,
            **{"cwd": self.project.as_uri(), **fields},
        )

    def shell(self, command, exit_code=0, output="", **fields):
        call = self.begin("Bash", {"command": command})
        self.finish(call, exit_code, output, **fields)
        return self.hook("PostToolUse", **call, tool_response=output)

    def edit(self, path):
        call = self.begin("apply_patch", {"command": update_patch(path)})
        changes = {str(self.project / path): {"type": "update", "move_path": None}}
        self.item("FileChange", call["tool_use_id"], changes=changes, status="completed")
        self.hook("PostToolUse", **call, tool_response="Exit code: 0\n")

    def brief(self, source="compact"):
        text = self.hook("SessionStart", source=source)["hookSpecificOutput"]["additionalContext"]
        assert len(text.encode()) <= 4096
        return text

    def here(self):
        """The history_base of a fork or a revert at this point."""
        return {"thread_id": self.rollout.stem[-36:], "end_byte_offset": self.rollout.stat().st_size}

    def fork(self, base=None):
        return Thread(self.root, forked_from_id=self.id, history_base=base or self.here())

    def texts(self):
        return [entry.text for entry in read_journal(self.id).entries]


def update_patch(path):
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n-old\n+new\n*** End Patch"


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


@pytest.fixture(name="thread")
def thread_fixture(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("CONTEXT_MODE")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    return Thread(tmp_path)
