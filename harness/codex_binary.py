"""Find a Codex binary and ask for its version."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from ..generator.events import Version, parse_version
from .errors import HarnessError
from .sandbox import create_sandbox

# From the folder of the `codex` command: a wheel or an archive, npm's nested and flat trees, npm on Windows.
_BUNDLED_PROGRAMS = (
    "../codex-path",
    "../node_modules/@openai/codex-*/vendor/*/codex-path",
    "../../codex-*/vendor/*/codex-path",
    "node_modules/@openai/codex/node_modules/@openai/codex-*/vendor/*/codex-path",
)


def find_codex(chosen: str | Path | None = None) -> Path:
    """`chosen`, else HOOKRIG_CODEX, else the pinned binary of the `codex` extra, else `codex` on PATH."""
    chosen = chosen or os.environ.get("HOOKRIG_CODEX")
    found = shutil.which(chosen) if chosen else _bundled_codex() or shutil.which("codex")
    if found:
        return Path(found).absolute()
    if chosen:
        raise HarnessError(f"{chosen} is not a program; give the path of a Codex binary")
    raise HarnessError(
        "no Codex binary was found; install hookrig with its `codex` extra, or name one in HOOKRIG_CODEX"
    )


def _bundled_codex() -> str | None:
    try:
        from codex_cli_bin import bundled_codex_path
    except ImportError:
        return None
    return str(bundled_codex_path())


def path_for_hooks(env: Mapping[str, str]) -> str:
    """The PATH of `env` as Codex hands it to a hook: with the folder of its own `rg` in front."""
    return os.pathsep.join(filter(None, (_bundled_programs(), env.get("PATH"))))


@cache
def _bundled_programs() -> str | None:
    try:
        folder = find_codex().resolve().parent
    except HarnessError:
        return None
    return next((str(path.resolve()) for pattern in _BUNDLED_PROGRAMS for path in folder.glob(pattern)), None)


@cache
def codex_version(binary: Path) -> Version:
    # Even --version writes into CODEX_HOME.
    with tempfile.TemporaryDirectory(prefix="hookrig-") as root:
        env = create_sandbox(Path(root)).env
        try:
            done = subprocess.run(
                [binary, "--version"], env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
            )
            return parse_version(done.stdout.decode(errors="replace"))
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise HarnessError(f"{binary} did not report a Codex version: {error}") from error
