"""Build small hook projects, and run `hookrig check` and `hookrig run` on them as a user would."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from our_hooks import HOOKRIG

needs_posix = pytest.mark.skipif(os.name == "nt" or not shutil.which("git"), reason="needs sh and git")

ROOT = "$(git rev-parse --show-toplevel)"
PYTHON = f"{shlex.quote(sys.executable)} -S"


def hook(event, script=None, *, command=None, matcher=None, suffix="sh", files=None, **fields):
    """One handler. In `command`, SCRIPT stands for the script's path from the project's root."""
    interpreter = {"sh": "bash", "py": PYTHON, "js": "node"}[suffix]
    command = command or f'{interpreter} "{ROOT}/SCRIPT"'
    return {**locals(), "files": files or {}}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    # Newer versions go on tidying the repository in the background after a commit.
    still = ["-c", "maintenance.auto=false", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *still, *arguments], cwd=folder, check=True, capture_output=True)


class Project:
    """A git project with a home of its own. Each hook's name is its statusMessage."""

    def __init__(self, base, hooks, files=None, name="project"):
        self.root, self.home = base / name, base / "home"
        self.home.mkdir(exist_ok=True)
        self.env = {**os.environ, "HOME": str(self.home), "USERPROFILE": str(self.home)}
        for variable in ("CODEX_HOME", "GITHUB_ACTIONS"):
            self.env.pop(variable, None)
        events = {}
        for label, each in hooks.items():
            script = f".codex/hooks/{label}.{each['suffix']}"
            write_files(self.root, each["files"] | ({script: each["script"]} if each["script"] else {}))
            start = {} if "type" in each["fields"] else {"type": "command", "command": each["command"]}
            fields = {**start, **each["fields"], "statusMessage": label}
            handler = json.loads(json.dumps(fields).replace("SCRIPT", script))
            events.setdefault(each["event"], []).append({"matcher": each["matcher"], "hooks": [handler]})
        self.document = json.dumps({"hooks": events}, indent=1)
        write_files(self.root, {".codex/hooks.json": self.document, **(files or {})})
        git(self.root, "init", "-q", "-b", "main")

    def hookrig(self, *arguments):
        argv = [HOOKRIG, *map(str, arguments)]
        return subprocess.run(
            argv, cwd=self.root, env=self.env, capture_output=True, encoding="utf-8", timeout=300
        )

    def json(self, *arguments):
        done = self.hookrig(*arguments, "--json")
        assert done.returncode in (0, 1) and not done.stderr, done.stderr
        return json.loads(done.stdout) | {"exit": done.returncode}

    def findings(self, *options):
        """Each finding, with the name of its hook under "hook"."""
        lines = self.document.splitlines()
        findings = self.json("check", *options)["findings"]
        for finding in findings:
            named = next((line for line in lines[finding["line"] - 1 :] if "statusMessage" in line), '""')
            finding["hook"] = named.split('"')[-2]
        return findings

    def problems(self, *options):
        return [finding for finding in self.findings(*options) if finding["severity"] != "note"]

    def reproduce(self, finding):
        """What the finding's `hookrig run` line prints."""
        program, *arguments = shlex.split(finding["reproduce"])
        assert program == "hookrig"
        return self.json(*arguments)
