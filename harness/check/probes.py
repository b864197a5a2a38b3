"""The payloads that `check` tries, each in a form that `hookrig run` takes on its command line."""

import copy
import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...generator.events import EVENTS, Version
from ...generator.problems import closest
from ..errors import HarnessError
from ..payloads import Payload, payload_names, payload_template, read_template

_LONG_OUTPUT = "".join(
    f"tests/test_orders.py::test_{number} \x1b[32mPASSED\x1b[0m\r\n" for number in range(800)
)
PATCH_APPLIED = "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\n"
_DELETION = "*** Begin Patch\n*** Delete File: old.txt\n*** End Patch\n"
_AWKWARD_COMMAND = "printf '%s\\n' \"it's done\" \\\n\t| grep -c 'C:\\temp' # don't"

# Shapes that Codex sends and that are too bulky or too plain to record: a recorded payload, and what changes.
DERIVED: dict[str, tuple[str, dict[str, Any]]] = {
    "user-prompt-submit-long": ("user-prompt-submit", {"prompt": "Explain this log.\n" + _LONG_OUTPUT}),
    "user-prompt-submit-short": ("user-prompt-submit", {"prompt": "ok"}),
    "pre-tool-use-delete-patch": ("pre-tool-use-patch", {"tool_input.command": _DELETION}),
    "post-tool-use-delete-patch": (
        "post-tool-use-patch",
        {"tool_input.command": _DELETION, "tool_response": f"{PATCH_APPLIED}D old.txt\n"},
    ),
    "pre-tool-use-quoted-shell": ("pre-tool-use-shell", {"tool_input.command": _AWKWARD_COMMAND}),
    "post-tool-use-long-output": ("post-tool-use-shell", {"tool_response": _LONG_OUTPUT}),
    "subagent-stop-without-message": ("subagent-stop", {"last_assistant_message": None}),
}


@dataclass(frozen=True)
class Probe:
    """A payload by name or file, and `--set` changes to it."""

    name: str
    changes: tuple[str, ...] = ()
    # The tool and its arguments are guesses, so a crash on them proves nothing.
    invented: bool = False
    # The contents, where `name` is a file. It is read early, because the isolation may hide it.
    document: Payload | None = field(default=None, compare=False)

    def changed(self, fields: dict[str, Any]) -> "Probe":
        kept = [change for change in self.changes if parse_change(change)[0] not in fields]
        return replace(self, changes=(*kept, *map(_spell, fields, fields.values())))

    def template(self, version: Version) -> Payload:
        base, fields = (self.name, {}) if self.document else DERIVED.get(self.name, (self.name, {}))
        payload = copy.deepcopy(self.document or payload_template(base, version))
        for path, value in [*fields.items(), *map(parse_change, self.changes)]:
            *parents, last = path.split(".")
            holder = payload
            for key in parents:
                holder = holder.setdefault(key, {})
                if not isinstance(holder, dict):
                    raise HarnessError(f"cannot set {path}: {key} is not an object in this payload")
            holder[last] = value
        return payload

    def options(self) -> list[str]:
        return [word for change in self.changes for word in ("--set", change)]


def _spell(path: str, value: Any) -> str:
    # A line that is pasted into a terminal cannot hold a line end or a control character.
    is_text = isinstance(value, str) and value.isprintable()
    return f"{path}={value}" if is_text else f"{path}:={json.dumps(value)}"


def parse_change(change: str) -> tuple[str, Any]:
    path, equals, value = change.partition("=")
    if not equals or not path.rstrip(":"):
        raise HarnessError(f"--set {change} must be FIELD=TEXT or FIELD:=JSON, such as tool_input.command=ls")
    if not path.endswith(":"):
        return path, value
    try:
        return path[:-1], json.loads(value)
    except ValueError as error:
        raise HarnessError(f"--set {change}: what follows := is not JSON ({error})") from error


def choose_probe(name: str, changes: list[str], version: Version) -> Probe:
    """What `--payload` and `--set` ask for. An event's name stands for its most ordinary payload."""
    if os.path.exists(name) and not os.path.isdir(name):
        probe = Probe(name, tuple(changes), document=read_template(Path(name)))
    else:
        known = {probe.name: probe for probe in standard_probes(version)}
        for probe in list(known.values()):
            event = EVENTS[probe.template(version)["hook_event_name"]]
            known.setdefault(event.name, probe)
            known.setdefault(event.snake_name.replace("_", "-"), probe)
        if name not in known:
            names = ", ".join(sorted({probe.name for probe in known.values()}))
            hint = f"did you mean {meant}?" if (meant := closest(name, known)) else f"choose from {names}"
            raise HarnessError(f"{name} is neither a file nor a recorded payload; {hint}")
        probe = Probe(known[name].name, tuple(changes))
    if str(probe.template(version)["hook_event_name"]) not in EVENTS:
        raise HarnessError(f"hook_event_name must be one of {', '.join(EVENTS)}")
    return probe


def standard_probes(version: Version) -> list[Probe]:
    """Every payload that has a name, the most ordinary of each event first."""
    usual = ("-startup", "-use-shell", "-request-shell", "-use-patch", "-request-patch")
    names = list(payload_names(version))
    names.sort(key=lambda name: (not name.endswith(usual[:3]), not name.endswith(usual), len(name)))
    return [Probe(name) for name in (*names, *DERIVED)]
