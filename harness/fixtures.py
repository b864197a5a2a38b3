"""Record a user's own Codex run as payload files, with nothing written to their configuration."""

import itertools
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..generator.codex_config import find_home
from ..generator.events import EVENTS
from ..hooks.context.secrets import MASK, mask_secrets
from .app_server import config_flags, list_hooks, start_app_server
from .capture import capture_hooks, take_captured
from .codex_binary import codex_version
from .isolation.secrets import is_secret_name
from .payloads import Payload, payload_name, write_template
from .placeholders import map_strings, payload_with_placeholders
from .sandbox import create_sandbox
from .targets import repository_root


def capture_run(binary: Path, arguments: Sequence[str]) -> tuple[int, list[Payload]]:
    """Run Codex on this terminal with capturing hooks. Returns its exit status and the payloads."""
    version = codex_version(binary)
    with tempfile.TemporaryDirectory(prefix="hookrig-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "captured")
        hooks = capture_hooks(folder, [name for name in EVENTS if EVENTS[name].since <= version])
        settings: dict[str, Any] = {f"hooks.{event}": groups for event, groups in hooks.items()}
        settings["hooks.state"] = _trust(binary, settings, Path(scratch, "sandbox"))
        with subprocess.Popen([str(binary), *_with_flags(arguments, config_flags(settings))]) as codex:
            status = _wait_through_interrupts(codex)
        return status, take_captured(folder)


def _trust(binary: Path, settings: dict[str, Any], root: Path) -> dict[str, Any]:
    """Trust for the capturing hooks alone. Skipping the check would run the user's untrusted hooks too."""
    sandbox = create_sandbox(root)
    with start_app_server(binary, sandbox.env, sandbox.cwd, settings) as server:
        listed = list_hooks(server, sandbox.cwd)["hooks"]
    ours = [hook for hook in listed if hook["source"] == "sessionFlags"]
    return {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in ours}


def _with_flags(arguments: Sequence[str], flags: list[str]) -> list[str]:
    # A -c after a subcommand makes Codex forget those before it, so ours go beside the user's last one.
    options = itertools.takewhile(lambda word: word != "--", arguments)
    places = [index for index, word in enumerate(options) if re.match("-c|--config(=|$)", word)]
    place = places[-1] if places else 0
    return [*arguments[:place], *flags, *arguments[place:]]


def _wait_through_interrupts(codex: subprocess.Popen[bytes]) -> int:
    while True:
        try:
            return codex.wait()
        except KeyboardInterrupt:
            # Ctrl-C is meant for Codex, and what was captured until then is still wanted.
            continue


def scrub(payload: Payload) -> Payload:
    """`payload` with placeholders for its paths and ids, and with recognisable secrets masked."""
    cwd = Path(payload["cwd"])
    folders = {"home": Path.home(), "codex_home": find_home().path, "project": repository_root(cwd) or cwd}
    scrubbed: Payload = map_strings(payload_with_placeholders(payload, folders), mask_secrets)
    return {key: _mask_named(value) if key.startswith("tool_") else value for key, value in scrubbed.items()}


def _mask_named(value: Any) -> Any:
    """A tool's arguments name a secret by its key, which masking the text alone would not see."""
    if isinstance(value, list):
        return [_mask_named(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    return {
        key: map_strings(inner, lambda text: MASK) if is_secret_name(key) else _mask_named(inner)
        for key, inner in value.items()
    }


def save_fixtures(payloads: list[Payload], folder: Path) -> list[Path]:
    """Write each distinct payload under a name that is free."""
    written: list[Path] = []
    for payload in {repr(scrubbed): scrubbed for scrubbed in map(scrub, payloads)}.values():
        name = payload_name(payload, re.sub(r"\W+|_+", "-", payload.get("tool_name", "")).lower())
        names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
        written.append(next(path for each in names if not (path := folder / f"{each}.json").exists()))
        write_template(written[-1], payload)
    return written
