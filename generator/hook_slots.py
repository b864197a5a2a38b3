"""Swap handlers in the text of a hooks.json, and let trust records follow those that move."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from . import toml_edits
from .codex_config import CodexHome, table
from .events import EVENTS
from .json_edits import appending, removing, replacing
from .json_nodes import Node, scan_json
from .ownership import Owner, find_owner
from .pack_hooks import Group
from .text_edits import Splice, apply_splices
from .trust import STATE, Position, is_enabled, key_source


@dataclass(frozen=True)
class Slot:
    """A handler as it is written. Even one that Codex skips takes up a position."""

    position: Position
    matcher: Any
    fields: Any
    owner: Owner | None

    @property
    def our_pack(self) -> str | None:
        """None for other people's handlers, and for those of a Node version."""
        return self.owner.pack if self.owner and self.owner.hook else None

    @property
    def group(self) -> Group:
        """A group that holds this handler alone."""
        return ({} if self.matcher is None else {"matcher": self.matcher}) | {"hooks": [self.fields]}

    @property
    def identity(self) -> tuple[object, ...]:
        """What stays the same when the handler moves or, for ours, is upgraded."""
        if self.our_pack:
            return self.position.event, self.owner
        return self.position.event, json.dumps(self.group, sort_keys=True)


# One install looks at the same few texts many times over. Callers leave the result unchanged.
@lru_cache(maxsize=8)
def read_slots(text: str | None) -> list[Slot]:
    return [
        Slot(
            Position(event.name, group_index, index),
            _member(group, "matcher"),
            handler.to_python(),
            find_owner(_member(handler, "command")),
        )
        for event in _events(scan_json(text or "{}"))
        for group_index, group in enumerate(event.children)
        for index, handler in enumerate(_handlers(group))
    ]


def swap_handlers(text: str, leaving: Collection[Position], arriving: Mapping[str, Sequence[Group]]) -> str:
    """Arriving groups fill those that are vacated and then go last, so that few handlers move."""
    waiting = {event: list(groups) for event, groups in arriving.items()}
    root = scan_json(text)
    splices: list[Splice] = []
    emptied = set()
    for event in _events(root):
        vacant: set[int] = set()
        splices += _swaps(text, event, leaving, waiting.get(event.name, []), vacant)
        if vacant and len(vacant) == len(event.children):
            emptied.add(event.name)
        else:
            splices += removing(text, event, vacant)
    if emptied and (events := root.get("hooks")):
        splices += removing(
            text, events, {i for i, node in enumerate(events.children) if node.name in emptied}
        )
    text = apply_splices(text, splices)
    for name, groups in waiting.items():
        for group in groups:
            text = apply_splices(text, [_arrival(text, name, group)])
    return text


def _swaps(
    text: str, event: Node, leaving: Collection[Position], waiting: list[Group], vacant: set[int]
) -> Iterator[Splice]:
    """Takes the groups that it places from `waiting`, and adds those that it cannot fill to `vacant`."""
    for group_index, group in enumerate(event.children):
        count = len(_handlers(group))
        going = {index for index in range(count) if (event.name, group_index, index) in leaving}
        if not going:
            continue
        if len(going) < count and (handlers := group.get("hooks")):
            yield from removing(text, handlers, going)
        elif waiting:
            yield replacing(text, group, waiting.pop(0))
        else:
            vacant.add(group_index)


def _arrival(text: str, event: str, group: Group) -> Splice:
    root = scan_json(text)
    if not (events := root.get("hooks")):
        return appending(text, root, {event: [group]}, "hooks")
    if not (groups := events.get(event)):
        return appending(text, events, [group], event)
    return appending(text, groups, group)


def _events(root: Node) -> list[Node]:
    events = root.get("hooks")
    return (
        [node for node in events.children if node.name in EVENTS and node.kind == "array"] if events else []
    )


def _handlers(group: Node) -> list[Node]:
    handlers = group.get("hooks")
    return handlers.children if handlers and handlers.kind == "array" else []


def _member(node: Node, name: str) -> Any:
    member = node.get(name)
    return member.to_python() if member else None


def record_sources(state: dict[str, Any], home: CodexHome) -> list[str]:
    """Each spelling of the home's hooks.json that the trust records use."""
    sources = dict.fromkeys(map(key_source, state))
    real_home = home.path.resolve()
    return [
        source
        for source in sources
        if "\0" not in source
        and Path(source).name == "hooks.json"
        and Path(source).parent.resolve() == real_home
    ]


def follow_handlers(config: str, home: CodexHome, before: list[Slot], after: list[Slot]) -> str:
    """`config` with each trust record where its handler now stands, and none for handlers that left."""
    state = table(toml_edits.parse(config), *STATE)
    moves = _moves(before, after)
    names: dict[str, str] = {}
    doomed: set[str] = set()
    for source in record_sources(state, home):
        doomed |= {slot.position.key(source) for slot in before if slot.position not in moves}
        names |= {old.key(source): new.key(source) for old, new in moves.items() if old != new}
        # A leftover record must neither clash with one that moves nor switch a newcomer off.
        unclaimed = {slot.position.key(source) for slot in after} - {s.position.key(source) for s in before}
        doomed |= unclaimed.intersection(names.values())
        doomed |= {key for key in unclaimed if not is_enabled(table(state, key))}
    doomed &= state.keys()
    # Codex heads its records with a bare [hooks.state], which goes with the last of them.
    keys = [STATE] if state and doomed == state.keys() else [(*STATE, key) for key in doomed]
    config = toml_edits.delete_keys(config, keys)
    return toml_edits.rename_keys(config, STATE, {old: new for old, new in names.items() if old in state})


def _moves(before: list[Slot], after: list[Slot]) -> dict[Position, Position]:
    places: defaultdict[object, list[Position]] = defaultdict(list)
    for slot in reversed(after):
        places[slot.identity].append(slot.position)
    return {slot.position: found.pop() for slot in before if (found := places[slot.identity])}
