"""A project, a Codex home and a plugin with working scripts, to write hook files into."""

import json
import sys

from hookrig.harness.lint import lint_targets
from hookrig.harness.targets import find_targets

SCRIPTS = {
    "ok.py": "#!/usr/bin/env python3\nprint('ran')\n",
    "ok.sh": "#!/bin/sh\necho ran\n",
    "two words.sh": "#!/bin/sh\necho ran\n",
    "plain.sh": "#!/bin/sh\necho ran\n",
    "crlf.sh": "#!/bin/sh\r\necho ran\r\n",
    "moved.py": "#!/no/such/python\nprint('ran')\n",
    "bare.py": "print('ran')\n",
    "guard.py": "import sys\nsys.exit(2)\n",
    "ok.ps1": "Write-Output ran\n",
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=1)).encode())
    return path


def add_scripts(folder):
    for name, text in SCRIPTS.items():
        write(folder / name, text).chmod(0o644 if name == "plain.sh" else 0o755)


def hooks(command="echo hi", event="PreToolUse", matcher=None, **fields):
    group = {"hooks": [{"type": "command", "command": command, **fields}]}
    return {"hooks": {event: [group if matcher is None else {"matcher": matcher, **group}]}}


def use_sandbox(monkeypatch, sandbox):
    """Lint reads the user's Codex home, so the sandbox's stands in for it."""
    for name in ("HOME", "USERPROFILE", "CODEX_HOME"):
        monkeypatch.setenv(name, sandbox.env[name])
    monkeypatch.chdir(sandbox.project)
    return sandbox


def findings(*paths, **options):
    return lint_targets([target for path in paths for target in find_targets(path, **options)])


def problems(*paths, **options):
    return [finding.rule for finding in findings(*paths, **options) if finding.is_problem]


def notes(*paths, **options):
    return [finding.rule for finding in findings(*paths, **options) if not finding.is_problem]


POSIX = sys.platform != "win32"
