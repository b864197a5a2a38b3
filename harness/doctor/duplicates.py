"""Hooks that run twice: Codex adds its sources up and merges nothing."""

import re
from collections.abc import Iterator

from ..findings import Finding
from .reinstall import install_line
from .sources import Setup
from .verdicts import Verdict

_FOLDERS_AND_QUOTES = re.compile(r"""["'][^"']*[/\\]|[^\s"']*[/\\]|["']""")


def duplicate_findings(verdicts: list[Verdict], setup: Setup) -> Iterator[Finding]:
    # A copy that only awaits review is about to run. One that is off or skipped is not.
    waiting = ("untrusted", "modified")
    live = [verdict for verdict in verdicts if all(reason.rule in waiting for reason in verdict.reasons)]
    first: dict[tuple[object, ...], Verdict] = {}
    for verdict in live:
        offered, sought = _likenesses(verdict)
        if twin := next((first[likeness] for likeness in sought if likeness in first), None):
            message = f"this {verdict.event} hook repeats the one at {twin.file}:{twin.line}, so both run"
            fix = "Remove one of the two."
            if "plugin" in (verdict.origin, twin.origin):
                fix = "Keep one: switch the plugin off under /plugins, or remove the manual install."
            elif verdict.owner and verdict.file == twin.file and verdict.origin == "home":
                fix = f"Run: {install_line(setup, verdict.owner.pack)}"
            yield Finding("duplicate-handler", "warning", verdict.file, verdict.line, message, fix)
        for likeness in offered:
            first.setdefault(likeness, verdict)


def _likenesses(verdict: Verdict) -> tuple[list[tuple[object, ...]], list[tuple[object, ...]]]:
    """What a later twin would know this hook by, and what this hook knows an earlier twin by."""
    event, owner = verdict.event, verdict.owner
    exact = (event, verdict.matcher or "*", verdict.command)
    # A plugin's copy of a script is in another folder than a manual install's.
    script = (event, _FOLDERS_AND_QUOTES.sub("", verdict.command[:2000]))
    from_plugin = verdict.origin == "plugin"
    offered: list[tuple[object, ...]] = [exact, (*script, "from plugin", from_plugin)]
    sought: list[tuple[object, ...]] = [exact, (*script, "from plugin", not from_plugin)]
    if owner:
        is_ours = owner.hook is not None
        offered += [(event, owner.pack, "ours", is_ours), (event, owner.pack, "from plugin", from_plugin)]
        sought += [
            (event, owner.pack, "ours", not is_ours),
            (event, owner.pack, "from plugin", not from_plugin),
        ]
        if is_ours:
            offered.append((event, owner))
            sought.append((event, owner))
    return offered, sought
