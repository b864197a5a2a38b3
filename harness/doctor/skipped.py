"""The handlers that are written in a file, but that Codex does not load."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...generator.events import Version
from ...generator.hookfile import HookFile, parse_hook_file
from ...generator.json_nodes import Node
from ..findings import Finding
from .sources import rejections


class Skipped(NamedTuple):
    event: str
    command: str
    line: int
    causes: list[Finding]


def skipped_handlers(file: HookFile, version: Version) -> Iterator[Skipped]:
    events = file.root.get("hooks") if file.root and file.path.name != "plugin.json" else None
    loaded = {(handler.event, handler.group_index, handler.handler_index) for handler in file.handlers}
    for event in events.children if events else ():
        for group_index, group in enumerate(event.children if event.kind == "array" else ()):
            holder = group.get("hooks")
            for index, node in enumerate(holder.children if holder else [group]):
                label = node.get("command") or node.get("type")
                if label and (event.name, group_index, index) not in loaded:
                    causes = rejections(file) or _causes(file.path, version, event, group, node)
                    yield Skipped(event.name, str(label.to_python()), node.line, causes)


def _causes(path: Path, version: Version, event: Node, group: Node, handler: Node) -> list[Finding]:
    # The handler is read by itself, because in a minified file all problems share one line.
    alone = group.to_python() | ({} if handler is group else {"hooks": [handler.to_python()]})
    document = json.dumps({"hooks": {event.name: [alone]}})
    lines = {"event": event.key_line, "group": (group.get("matcher") or group).line, "handler": handler.line}
    causes = [
        Finding(problem.rule, "error", path, lines[problem.drops], problem.message, problem.fix)
        for problem in parse_hook_file(document.encode(), Path("hooks.json"), version).problems
        if problem.drops in lines
    ]
    return causes or [
        Finding("not-loaded", "error", path, handler.line, "Codex skips this hook", "Run hookrig lint.")
    ]
