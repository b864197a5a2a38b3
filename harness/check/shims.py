"""Changes to PATH: past a version manager's slow shims, and towards Windows' program names."""

import os
import shutil
from functools import cache
from pathlib import Path

from ...generator.quoting import posix_quote
from ..launch import launch
from ..sandbox import Sandbox

_WHERE_AM_I = {
    "python3": ["-S", "-c", "import sys; print(sys.executable)"],
    "node": ["-p", "process.execPath"],
}
# Each name on Windows, and what may answer to it here.
_WINDOWS_PROGRAMS = {
    "py": ("python3", "python"),
    "python": ("python", "python3"),
    "python3": ("python3",),
    "node": ("node",),
    "powershell": ("pwsh",),
    "pwsh": ("pwsh",),
}
_WINDOWS_SHIM = """\
#!/bin/sh
case $0:$1 in */py:-3*|*/py.exe:-3*) shift;; esac
for word; do
    shift
    path=$(printf %s "$word" | tr '\\\\' /)
    if [ -e "$path" ]; then word=$path; fi
    set -- "$@" "$word"
done
exec PROGRAM "$@"
"""


def path_past_shims(sandbox: Sandbox) -> str:
    """PATH with the interpreters that pyenv, asdf or mise would pick put just before their shims.

    A shim takes longer than most hooks, and `check` starts hundreds.
    """
    folders = sandbox.env.get("PATH", "").split(os.pathsep)
    for program, arguments in _WHERE_AM_I.items():
        shim = shutil.which(program, path=os.pathsep.join(folders))
        if shim and Path(shim).parent.name == "shims" and os.path.dirname(shim) in folders:
            real = Path(launch([shim, *arguments], b"", sandbox.cwd, sandbox.env, 10).stdout.strip())
            if {"versions", "installs"}.intersection(real.parts):
                folders.insert(folders.index(os.path.dirname(shim)), str(real.parent))
    return os.pathsep.join(folders)


@cache
def windows_path(scratch: Path, path: str) -> str:
    """`path` with stand-ins for Windows' interpreters, which also take backslashes in file names."""
    folder = scratch / "windows-programs"
    folder.mkdir(exist_ok=True)
    for name, candidates in _WINDOWS_PROGRAMS.items():
        if program := next(filter(None, (shutil.which(each, path=path) for each in candidates)), None):
            for shim in (folder / name, folder / f"{name}.exe"):
                shim.write_bytes(os.fsencode(_WINDOWS_SHIM.replace("PROGRAM", posix_quote(program))))
                shim.chmod(0o755)
    return f"{folder}{os.pathsep}{path}"
