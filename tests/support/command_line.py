"""Run the `hookrig` command in a sandbox, as a user would."""

import functools
import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def make_environment(folder):
    """The interpreter of a new virtual environment that sees this one's packages."""
    venv.create(folder, symlinks=os.name != "nt")
    (packages,) = Path(folder).glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages")
    lines = [f"import site; site.addsitedir({path!a})\n" for path in site.getsitepackages()]
    (packages / "outer.pth").write_text("".join(lines), encoding="ascii")
    return Path(folder, "Scripts/python.exe" if os.name == "nt" else "bin/python")


@functools.cache
def _lasting_environment():
    folder = tempfile.TemporaryDirectory(prefix="hookrig-")
    return folder, make_environment(folder.name)


def lasting_python():
    """An interpreter that install accepts, even when the tests run under .nox."""
    return _lasting_environment()[1]


def copy_checkout(folder):
    """A checkout for `--root` that a test may move or delete."""
    shutil.copytree(CHECKOUT / "hooks", folder / "hooks", ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def run_hookrig(sandbox, *arguments, python=sys.executable, status=0):
    program = [python, "-c", "from hookrig.harness.cli import main; main()"]
    done = subprocess.run(
        [*program, *map(str, arguments)],
        env=sandbox.env | {"PYTHONIOENCODING": "utf-8"},
        cwd=sandbox.cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def hookrig_json(sandbox, *arguments, **options):
    return json.loads(run_hookrig(sandbox, *arguments, "--json", **options).stdout)
