"""Read route files, check them, and lay each over the ones before it."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..toml_files import read_toml
from .table import MAX_FILE_BYTES

FORMAT_VERSION = 1
MAX_HINT_LENGTH = 400
SIGNAL_KINDS = ("explicit", "strong", "medium", "weak", "generic", "pasted", "covers", "against", "ignore")
LANGUAGE_KINDS = ("refusal", "late_refusal", "no_refusal", "turn", "joint", "cues", "ignore")
FILE_KEYS = {"version": int, "routes": dict, "words": dict, "language": dict}
LANGUAGE_KEYS = dict.fromkeys((*LANGUAGE_KINDS, "fillers", "characters"), list)
ROUTE_KEYS = {"hint": str, "enabled": bool, "replace": bool, "counts_refusals": bool} | dict.fromkeys(
    (*SIGNAL_KINDS, "markers", "outranks"), list
)
TYPE_NAMES = {
    int: "a number",
    dict: "a table",
    list: "a list of strings",
    str: "a string",
    bool: "true or false",
}


@dataclass(frozen=True)
class Entry:
    """A string from a route file, which can say where it stands."""

    text: str
    path: str
    section: str = ""

    def fault(self, cause: str) -> ValueError:
        # TOML parsers keep no positions, so look for the text from its table's header on.
        source = re.sub(r"(?m)^[ \t]*#.*", "", Path(self.path).read_text(encoding="utf-8-sig"))
        start = max(0, source.find(self.section))
        found = re.compile(rf"(?<!\w){re.escape(self.text.strip().partition(chr(10))[0])}").search(
            source, start
        )
        line = source.count("\n", 0, found.start() if found else start) + 1
        return ValueError(f"{self.path}, line {line}: {cause}")


@dataclass
class Definitions:
    """Each table maps a key to its value, and every list in it holds `Entry` items."""

    routes: dict[str, dict[str, Any]] = field(default_factory=dict)
    words: dict[str, Any] = field(default_factory=dict)
    language: dict[str, Any] = field(default_factory=dict)


def read_definitions(paths: list[str]) -> Definitions:
    definitions = Definitions()
    for path in paths:
        document = _read_document(path)
        words = document.get("words", {})
        _merge(definitions.words, words, dict.fromkeys(words, list), path, "words")
        _merge(definitions.language, document.get("language", {}), LANGUAGE_KEYS, path, "language")
        for name, route in document.get("routes", {}).items():
            _merge_route(definitions.routes, name, route, path)
    return definitions


def suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(known[:20])}"


def _read_document(path: str) -> dict[str, Any]:
    if Path(path).stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_FILE_BYTES >> 10} KiB for a route file")
    document = read_toml(path)
    version = document.get("version")
    # Before the other checks, since a later format may have keys that this one lacks.
    if isinstance(version, int) and version != FORMAT_VERSION:
        raise Entry("version", path).fault(f"this hookrig reads only version = {FORMAT_VERSION}; upgrade it")
    _merge({}, document, FILE_KEYS, path, "")
    return document


def _merge_route(routes: dict[str, dict[str, Any]], name: str, changes: object, path: str) -> None:
    section = f"routes.{name}"
    header = Entry(name, path, "routes")
    if not isinstance(changes, dict) or not re.fullmatch(r"[\w-]{1,40}", name):
        raise header.fault("a route is a table named with letters, digits, - and _, such as [routes.deploy]")
    if name not in routes and "hint" not in changes:
        raise header.fault(
            f"{name} is a new route, so it needs a hint; otherwise {suggestion(name, list(routes))}"
        )
    route = routes.setdefault(name, {})
    if changes.get("replace"):
        for kind in (*SIGNAL_KINDS, "markers", "outranks"):
            route.pop(kind, None)
    _merge(route, changes, ROUTE_KEYS, path, section)
    route["hint"] = " ".join(route["hint"].split())
    if not 0 < len(route["hint"]) <= MAX_HINT_LENGTH:
        raise Entry("hint", path, section).fault(f"a hint has 1 to {MAX_HINT_LENGTH} characters")
    if route.get("enabled", True) and not any(route.get(kind) for kind in SIGNAL_KINDS):
        raise header.fault(
            f'{name} has no signal, so it can never fire; add one, such as strong = ["{name}"]'
        )
    if route.get("generic") and not route.get("markers"):
        raise Entry("generic", path, section).fault("generic signals count only with markers; add markers")


def _merge(
    table: dict[str, Any], changes: dict[str, Any], types: dict[str, Any], path: str, section: str
) -> None:
    """Lists grow, and other values are replaced."""
    for key, value in changes.items():
        if key not in types:
            raise Entry(key, path, section).fault(f"unknown key {key}; {suggestion(key, list(types))}")
        is_list = type(value) is list
        if type(value) is not types[key] or (is_list and not all(isinstance(item, str) for item in value)):
            raise Entry(key, path, section).fault(f"{key} must be {TYPE_NAMES[types[key]]}")
        table[key] = table.get(key, []) + [Entry(item, path, section) for item in value] if is_list else value
