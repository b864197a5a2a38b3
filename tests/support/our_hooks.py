"""Our packs' hooks, as `hookrig generate` writes them."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HOOKRIG = shutil.which("hookrig", path=os.path.dirname(sys.executable)) or "hookrig"


def generated_hooks(*packs, root=None):
    """The document for `packs` (default: sophia). Each call returns its own copy."""
    return json.loads(_generate(packs, root))


@functools.cache
def _generate(packs, root):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "hooks.json")
        options = [f"--pack={pack}" for pack in packs] + ([f"--root={root}"] if root else [])
        command = [HOOKRIG, "generate", f"--home={folder}", f"--output={output}", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=120)
        return output.read_bytes()
