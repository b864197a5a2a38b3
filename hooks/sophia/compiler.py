"""Compile route files into the table that the router reads. docs/sophia.md gives the signal syntax."""

import marshal
import re
from functools import cache
from graphlib import CycleError, TopologicalSorter
from math import prod
from typing import TYPE_CHECKING, Any

from . import words
from .likeness import SHELVES, ZERO, shelf
from .passage import CLAUSE_START, PHRASE_END
from .route_files import LANGUAGE_KINDS, SIGNAL_KINDS, Definitions, Entry, read_definitions, suggestion
from .stems import stem
from .table import BUILT_IN_ROUTES, WEIGHTS_FILE
from .typos import MIN_MISSPELT_LENGTH, spelling_index

if TYPE_CHECKING:
    from .table import Node, Route, Signal, Table

OPERATOR = re.compile(r"\s([-+>&])\s")
CLASSES = (
    "<file>",
    "<path>",
    "<url>",
    "<name>",
    "<number>",
    "<id>",
    "<hash>",
    "<version>",
    "<infinitive>",
    CLAUSE_START,
)
MAX_PHRASE_VARIANTS = 2_000
# The model knows a group by the start of its text, so that a longer list keeps its weights.
GROUP_NAME_LENGTH = 40


def compile_routes(paths: list[str]) -> "Table":
    definitions = read_definitions(paths)
    routes = {
        name: definitions.routes[name]
        for name in _by_precedence(definitions.routes)
        if definitions.routes[name].get("enabled", True)
    }
    lexicon = _Lexicon(definitions)
    # The signals of [language] belong to no route.
    sections = [
        ("", definitions.language, LANGUAGE_KINDS),
        *((*item, SIGNAL_KINDS) for item in routes.items()),
    ]
    signals = [
        lexicon.signal(name, kind, entry)
        for name, section, kinds in sections
        for kind in kinds
        for entry in section.get(kind, ())
    ]
    labels, shelves = _read_weights()
    packed = bytearray()
    return {
        "routes": {name: _route(route) for name, route in routes.items()},
        "signals": signals,
        "starts": _starts(signals),
        "phrases": {key: _pack(_shared(node, {}), packed) for key, node in lexicon.root.items()},
        "fillers": {f"={word}" for entry in definitions.language["fillers"] for word in entry.text.split()},
        "spellings": spelling_index(lexicon.spelt),
        "characters": lexicon.characters,
        "labels": labels,
        "group_names": _pack([f"[{name[:GROUP_NAME_LENGTH]}]" for name in lexicon.groups], packed),
        "shelves": [_pack(weights, packed) for weights in shelves],
        "packed": memoryview(packed),
    }


def _starts(signals: "list[Signal]") -> dict[int, list[int]]:
    starts: dict[int, list[int]] = {}
    for number, (_, kind, first, _) in enumerate(signals):
        # A cue only names groups for the linear model, so nothing has to look for it.
        if kind != "cues":
            starts.setdefault(first, []).append(number)
    return starts


def _pack(value: Any, packed: bytearray) -> int:
    """Add `value` to `packed`, and return where it starts."""
    offset = len(packed)
    packed += marshal.dumps(value)
    return offset


def _read_weights() -> tuple[list[str], list[dict[str, bytes]]]:
    with open(WEIGHTS_FILE, encoding="utf-8") as file:
        _comment, header, *rows = (line.partition("\t") for line in file)
    shelves: list[dict[str, bytes]] = [{} for _ in range(SHELVES)]
    for name, _, row in rows:
        shelves[shelf(name)][name] = bytes([int(weight) + ZERO for weight in row.split()])
    return header[2].split(), shelves


def _route(route: dict[str, Any]) -> "Route":
    return {
        "hint": route["hint"],
        "markers": [entry.text.lower() for entry in route.get("markers", ())],
        "outranks": [entry.text for entry in route.get("outranks", ())],
        "counts_refusals": route.get("counts_refusals", False),
        "replaced": route.get("replace", False),
        "extended": not all(_is_built_in(entry) for kind in SIGNAL_KINDS for entry in route.get(kind, ())),
    }


def _is_built_in(entry: Entry) -> bool:
    return entry.path.startswith(BUILT_IN_ROUTES)


def _by_precedence(routes: dict[str, dict[str, Any]]) -> list[str]:
    order = TopologicalSorter[str](dict.fromkeys(routes, ()))
    entries = [(name, entry) for name, route in routes.items() for entry in route.get("outranks", ())]
    for name, entry in entries:
        if entry.text not in routes:
            raise entry.fault(f"there is no route {entry.text}; {suggestion(entry.text, list(routes))}")
        order.add(entry.text, name)
    try:
        return list(order.static_order())
    except CycleError as error:
        circle = error.args[1]
        in_circle = [entry for name, entry in entries if name in circle and entry.text in circle]
        # The built-in routes have no circle, so the user's entry closed it.
        culprit = min(in_circle, key=_is_built_in)
        raise culprit.fault(f"routes outrank each other in a circle: {' > '.join(circle)}") from error


class _Lexicon:
    """A tree of phrases, word by word. Each comma-separated list of alternatives is a numbered group."""

    def __init__(self, definitions: Definitions) -> None:
        self.root: Node = {}
        pairs = [pair for entry in definitions.language["characters"] for pair in entry.text.split()]
        self.characters = {ord(pair[0]): ord(pair[-1]) for pair in pairs}
        self._lists = definitions.words
        self.groups: dict[str, int] = {}
        self.spelt: set[str] = set()
        self._keys = cache(self._word_keys)

    def signal(self, route: str, kind: str, entry: Entry) -> "Signal":
        first, *rest = OPERATOR.split(f" {entry.text} ")
        links = zip(rest[::2], [self._group(part, entry) for part in rest[1::2]], strict=True)
        return route, kind, self._group(first, entry), tuple(links)

    def _group(self, alternatives: str, entry: Entry) -> int:
        name = " ".join(alternatives.split())
        if not name.strip(", "):
            raise entry.fault("a signal needs words, on both sides of any +, >, & or -")
        if name not in self.groups:
            self.groups[name] = len(self.groups)
            self._add_alternatives(name, self.groups[name], entry, ())
        return self.groups[name]

    def _add_alternatives(self, alternatives: str, group: int, entry: Entry, within: tuple[str, ...]) -> None:
        for phrase in filter(None, map(str.strip, alternatives.replace("，", ",").split(","))):
            name = phrase.removeprefix("@")
            if name == phrase:
                self._add_phrase(phrase, group, entry)
            elif name in within:
                raise entry.fault(f"the word list {name} includes itself")
            elif name not in self._lists:
                raise entry.fault(f"there is no word list {name}; {suggestion(name, list(self._lists))}")
            else:
                for line in self._lists[name]:
                    self._add_alternatives(line.text, group, line, (*within, name))

    def _add_phrase(self, phrase: str, group: int, entry: Entry) -> None:
        slots = [[self._keys(word) for word in slot.split("/")] for slot in phrase.split()]
        if not all(map(all, slots)):
            raise entry.fault(f'"{phrase}" has a part that is neither a word nor one of {" ".join(CLASSES)}')
        if prod(map(len, slots)) > MAX_PHRASE_VARIANTS:
            raise entry.fault(f'"{phrase}" has over {MAX_PHRASE_VARIANTS} variants; join its parts with >')
        nodes = [self.root]
        for slot in slots:
            nodes = [_descend(node, keys) for node in nodes for keys in slot]
        for node in nodes:
            if group not in node.setdefault(PHRASE_END, []):
                node[PHRASE_END].append(group)

    def _word_keys(self, word: str) -> tuple[str, ...]:
        """One key for most words, several for `cherry-pick` or `数据库`, and none for a malformed one."""
        text = words.fold(word).lower().translate(self.characters)
        if text in CLASSES or text.endswith((":", "~")):
            return (text,)
        if text.startswith(("<", "@")):
            return ()
        pieces = [piece for piece in words.split(text.removeprefix("=")) if len(piece) > 1 or piece.isalnum()]
        self.spelt.update(piece for piece in pieces if len(piece) >= MIN_MISSPELT_LENGTH and piece.isalpha())
        return tuple(f"={piece}" if text.startswith("=") else stem(piece) for piece in pieces)


def _descend(node: "Node", keys: tuple[str, ...]) -> "Node":
    for key in keys:
        node = node.setdefault(key, {})
    return node


def _shared(node: "Node", seen: dict[object, "Node"]) -> "Node":
    """`node` with one object for all equal subtrees, which marshal then stores and unpacks only once."""
    copy = {key: tuple(item) if key == PHRASE_END else _shared(item, seen) for key, item in node.items()}
    content = frozenset((key, item if key == PHRASE_END else id(item)) for key, item in copy.items())
    return seen.setdefault(content, copy)
