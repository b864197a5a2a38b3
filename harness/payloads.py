"""The payloads recorded from each supported Codex version, and payload files of the user's own."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from ..generator.events import EVENTS, PINNED_VERSION, Version, format_version, parse_version
from .errors import HarnessError

PAYLOADS = Path(__file__).parent / "recorded"
ROLLOUT_FILE = "_rollout.json"

Payload = dict[str, Any]


@cache
def _folder(version: Version) -> Path:
    """The recordings of the latest version that is not after `version`."""
    recorded = sorted(parse_version(folder.name) for folder in PAYLOADS.iterdir())
    if version < recorded[0]:
        raise HarnessError(
            f"Codex {format_version(version)} is not supported; use {format_version(recorded[0])} or later"
        )
    return PAYLOADS / format_version(max(known for known in recorded if known <= version))


@cache
def payload_names(version: Version = PINNED_VERSION) -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _folder(version).glob("*.json") if path.name != ROLLOUT_FILE))


@cache
def payload_template(name: str, version: Version = PINNED_VERSION) -> Payload:
    """A recorded payload with its placeholders. It is shared, so fill it instead of changing it."""
    if name not in payload_names(version):
        raise HarnessError(
            f"{name} is neither a file nor a recorded payload: {', '.join(payload_names(version))}"
        )
    return read_template(_folder(version) / f"{name}.json")


@cache
def rollout_templates(version: Version = PINNED_VERSION) -> dict[str, Any]:
    records: dict[str, Any] = json.loads((_folder(version) / ROLLOUT_FILE).read_bytes())
    return records


def find_template(name_or_path: str | Path, version: Version = PINNED_VERSION) -> Payload:
    """The payload in that file, or else the recorded one of that name."""
    path = Path(name_or_path)
    return read_template(path) if path.is_file() else payload_template(str(name_or_path), version)


def read_template(path: Path) -> Payload:
    try:
        # From bytes, json reads UTF-16 and a byte order mark too.
        payload = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise HarnessError(f"{path} is not a JSON payload: {error}") from error
    if not isinstance(payload, dict):
        raise HarnessError(f"{path} must hold one JSON object")
    if str(event := payload.get("hook_event_name")) not in EVENTS:
        raise HarnessError(f"the hook_event_name in {path} is {event!r}; write one of {', '.join(EVENTS)}")
    return payload


def write_template(path: Path, template: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(json.dumps(template, ensure_ascii=False, indent=2).encode() + b"\n")


def payload_name(payload: Payload, variant: str) -> str:
    """A name such as `pre-tool-use-shell`. SessionStart is named for its source."""
    if payload["hook_event_name"] == "SessionStart" and variant != "ephemeral":
        variant = payload["source"]
    return f"{EVENTS[payload['hook_event_name']].snake_name}-{variant}".replace("_", "-").rstrip("-")


def encode_payload(payload: Payload) -> bytes:
    """The bytes that Codex writes to a hook's stdin."""
    try:
        return json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()
    except (TypeError, UnicodeEncodeError) as error:
        raise HarnessError(
            f"Codex sends only JSON in valid Unicode ({error}); "
            "decode other bytes with errors='replace' as it does, or pass raw bytes to send()"
        ) from error
