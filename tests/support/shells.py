"""The real shells that Codex may hand a hook's command to."""

import os
import shutil
import subprocess

import pytest

POSIX_SHELLS = ("sh", "bash", "zsh")
POWERSHELLS = ("pwsh", "powershell") if os.name == "nt" else ("pwsh",)


def run_in_shell(shell, command, sandbox, stdin=b""):
    """Skips the test when the shell is missing."""
    program = shutil.which(shell)
    if not program or (os.name == "nt" and shell in POSIX_SHELLS):
        pytest.skip(f"{shell} is not available")
    flags = ["-c"] if shell in POSIX_SHELLS else ["-NoProfile", "-Command"]
    env = sandbox.env | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return subprocess.run(
        [program, *flags, command], input=stdin, env=env, cwd=sandbox.cwd, capture_output=True, timeout=120
    )
