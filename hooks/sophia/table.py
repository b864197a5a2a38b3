"""Load the routing table: the route files, compiled once and then read from a cache."""

import marshal
import os
import sys

from ..codex_home import codex_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    # A word's key leads to the next node, and "" to the groups whose phrase ends here.
    Node = dict[str, Any]
    # Each group after a signal's first, with the operator before it.
    Links = tuple[tuple[str, int], ...]
    # Route, kind, first group and the rest.
    Signal = tuple[str, str, int, Links]

    class Route(TypedDict):
        hint: str
        markers: list[str]
        outranks: list[str]
        counts_refusals: bool
        # Whether the user's file gave it new signals, in place of the built-in ones or beside them.
        replaced: bool
        extended: bool

    class Table(TypedDict):
        routes: dict[str, Route]
        signals: list[Signal]
        # The numbers of the signals that begin with each group.
        starts: dict[int, list[int]]
        # Marshalled values end to end, of which a prompt unpacks only those that it can use.
        packed: memoryview
        # For each first word, its Node or else that Node's offset in `packed`.
        phrases: dict[str, int | Node]
        fillers: set[str]
        spellings: dict[str, str]
        characters: dict[int, int]
        # The linear model: its labels, and the offsets of the groups' names and of each shelf of weights.
        labels: list[str]
        group_names: int
        shelves: list[int]


MAX_FILE_BYTES = 256 * 1024
CACHE_VERSION = 1
SIZE_BYTES = 4
CACHE_NAME = f"routes.{sys.implementation.cache_tag}.cache"
PACKAGE = os.path.dirname(__file__)
BUILT_IN_ROUTES = os.path.join(PACKAGE, "routes")
WEIGHTS_FILE = os.path.join(PACKAGE, "weights.txt")
# What else shapes the table. A change to it makes a cache stale, as a change to a route file does.
COMPILER = (
    "table.py",
    "compiler.py",
    "route_files.py",
    "likeness.py",
    "passage.py",
    "words.py",
    "stems.py",
    "typos.py",
    "weights.txt",
)


def user_routes_path(home: str | None = None) -> str:
    return os.path.join(home or codex_home(), "hookrig", "routes.toml")


def load_table(user_file: str | None = None) -> "Table":
    """The built-in routes with `user_file` laid over them. A fault in that file raises ValueError."""
    names = sorted(name for name in os.listdir(BUILT_IN_ROUTES) if name.endswith(".toml"))
    built_in = [os.path.join(BUILT_IN_ROUTES, name) for name in names]
    own = [user_file] if user_file and os.path.isfile(user_file) else []
    stamp = _stamp(built_in, own)
    caches = _cache_paths(own)
    for cache in caches:
        if table := _read_cache(cache, stamp):
            return table
    from .compiler import compile_routes

    table = compile_routes(built_in + own)
    # A file that was saved meanwhile would be cached under the stamp of its older content.
    if _stamp(built_in, own) == stamp:
        any(_write_cache(cache, stamp, table) for cache in caches)
    return table


def unpack(table: "Table", offset: int) -> "Any":
    return marshal.loads(table["packed"][offset:])


def _cache_paths(own: list[str]) -> list[str]:
    if own:
        return [os.path.join(os.path.dirname(own[0]), "cache", CACHE_NAME)]
    # Beside the bytecode, one cache serves every home. A read-only installation falls back on the home.
    in_home = os.path.join(os.path.dirname(user_routes_path()), "cache", "built-in-" + CACHE_NAME)
    return [os.path.join(PACKAGE, "__pycache__", CACHE_NAME), in_home]


def _stamp(built_in: list[str], own: list[str]) -> list[object]:
    statuses = map(os.stat, built_in + [os.path.join(PACKAGE, name) for name in COMPILER])
    stamp: list[object] = [CACHE_VERSION, *((status.st_mtime_ns, status.st_size) for status in statuses)]
    for path in own:
        # Its content, since two quick edits can leave a file with the same size and time.
        with open(path, "rb") as file:
            stamp.append(file.read(MAX_FILE_BYTES + 1))
    return stamp


def _read_cache(path: str, stamp: list[object]) -> "Table | None":
    table: Table
    try:
        with open(path, "rb") as file:
            data = memoryview(file.read())
        end = SIZE_BYTES + int.from_bytes(data[:SIZE_BYTES])
        found, table = marshal.loads(data[end:])
        table["packed"] = data[SIZE_BYTES:end]
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return table if found == stamp else None


def _write_cache(path: str, stamp: list[object], table: "Table") -> bool:
    # Hooks run at the same time, so each writes a file of its own and swaps it in whole.
    draft = f"{path}.{os.getpid()}"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(draft, "wb") as file:
            # Outside the marshalled part, the bulk of the table is read without being copied.
            file.write(len(table["packed"]).to_bytes(SIZE_BYTES) + table["packed"])
            file.write(marshal.dumps((stamp, {**table, "packed": b""})))
        os.replace(draft, path)
    except OSError:
        if os.path.exists(draft):
            os.remove(draft)
        return False
    return True
