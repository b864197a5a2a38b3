"""The hooks.json entries that run our packs."""

import json
import os
import shlex
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import hooks
from ..hooks.packs import PACKS, Hook
from .errors import Refusal
from .quoting import posix_command, posix_quote, powershell_command, powershell_string

Group = dict[str, Any]


@dataclass(frozen=True)
class Runtime:
    """The interpreter and the launcher script that the commands name."""

    python: Path
    launcher: Path


def find_runtime(root: Path | None = None) -> Runtime:
    """This interpreter, with the launcher under `root` (by default, the installed package)."""
    folder = Path(hooks.__file__).parent if root is None else root / "hooks"
    launcher = Path(os.path.abspath(folder / "launch.py"))
    if not launcher.is_file():
        raise Refusal(f"{launcher} does not exist. Point --root at a hookrig checkout, or leave it out.")
    return Runtime(_stable_interpreter(), launcher)


def _stable_interpreter() -> Path:
    # A virtual environment has several names for its interpreter, and Codex's trust covers the
    # command's text, so always pick the same one. Following the link would leave the environment.
    running = Path(os.path.abspath(sys.executable))
    usual = running.with_name("python.exe" if os.name == "nt" else "python")
    return usual if sys.prefix != sys.base_prefix and usual.exists() else running


def path_text(path: Path) -> str:
    """`path` as Codex must read it: Codex passes text on as UTF-8, whatever the locale."""
    try:
        return os.fsencode(path).decode("utf-8")
    except UnicodeDecodeError:
        raise Refusal(f"Codex cannot name {str(path)!a}, which is not UTF-8. Rename it.") from None


def select_hooks(packs: Collection[str], without: Collection[str] = ()) -> list[tuple[str, Hook]]:
    """Each hook of `packs` with its pack's name, less those whose name or event is in `without`."""
    chosen = [(pack, hook) for pack in PACKS if pack in packs for hook in PACKS[pack].hooks]
    known = dict.fromkeys([hook.name for _, hook in chosen] + [hook.event for _, hook in chosen])
    for word in without:
        if word not in known:
            raise LookupError(f"{word!r} is not a hook or an event here; choose from {', '.join(known)}")
    return [(pack, hook) for pack, hook in chosen if hook.name not in without and hook.event not in without]


def hook_handler(runtime: Runtime, pack: str, hook: Hook) -> dict[str, Any]:
    python, launcher = path_text(runtime.python), path_text(runtime.launcher)
    argv = [python, "-I", "-S", "-X", "utf8", launcher, hook.name, "--managed-by", PACKS[pack].marker]
    # Python exits 2 when the script is gone, which Codex reads as "block". Only the shell can catch that.
    # Rewording this changes every command, and so asks every user to trust the hooks again.
    notice = f"hookrig: the {hook.name} hook could not start. Run: hookrig doctor"
    reply = json.dumps({"systemMessage": notice}, separators=(",", ":"))
    return {
        "type": "command",
        "command": f"{posix_command(argv)} || echo {posix_quote(reply)}",
        # Double quotes may not survive the trip to PowerShell, so it writes the JSON itself.
        "commandWindows": (
            f"try {{ {powershell_command(argv)}; if ($LASTEXITCODE -eq 0) {{ exit 0 }} }} catch {{}}; "
            f"ConvertTo-Json -Compress @{{systemMessage={powershell_string(notice)}}}; exit 0"
        ),
        "timeout": hook.timeout,
    }


def named_runtime(command: str) -> Runtime | None:
    """The paths in a command that hook_handler wrote; None when it has been edited past recognition."""
    try:
        words = shlex.split(command)
        launcher = next(index for index, word in enumerate(words) if word.endswith("launch.py"))
        return Runtime(Path(words[words.index("-I", 1, launcher) - 1]), Path(words[launcher]))
    except (ValueError, StopIteration):
        return None


def hook_group(runtime: Runtime, pack: str, hook: Hook) -> Group:
    matcher = {} if hook.matcher is None else {"matcher": hook.matcher}
    return {**matcher, "hooks": [hook_handler(runtime, pack, hook)]}


def hooks_by_event(runtime: Runtime, chosen: Iterable[tuple[str, Hook]]) -> dict[str, list[Group]]:
    """What goes under `hooks` in hooks.json. Each hook has a group to itself."""
    events: dict[str, list[Group]] = {}
    for pack, hook in chosen:
        events.setdefault(hook.event, []).append(hook_group(runtime, pack, hook))
    return events
