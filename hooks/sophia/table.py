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
    # Route, kind, first group, and each further group with the operator before it.
    Signal = tuple[str, str, int, tuple[tuple[str, int], ...]]

    class Route(TypedDict):
        hint: str
        markers: list[str]
        outranks: list[str]
        counts_refusals: bool

    class Table(TypedDict):
        routes: dict[str, Route]
        signals: list[Signal]
        # The numbers of the signals that begin with each group.
        starts: dict[int, list[int]]
        # A marshalled Node for each first word.
        phrases: dict[str, bytes]
        fillers: set[str]
        spellings: dict[str, str]
        characters: dict[int, int]


CACHE_VERSION = 1
CACHE_NAME = f"routes.{sys.implementation.cache_tag}.cache"
PACKAGE = os.path.dirname(__file__)
BUILT_IN_ROUTES = os.path.join(PACKAGE, "routes")
# The code that shapes the table. A change to it makes a cache stale, as a change to a route file does.
COMPILER = ("table.py", "compiler.py", "route_files.py", "passage.py", "words.py", "stems.py")


def user_routes_path(home: str | None = None) -> str:
    return os.path.join(home or codex_home(), "hookrig", "routes.toml")


def load_table(user_file: str | None = None) -> "Table":
    """The built-in routes with `user_file` laid over them. A fault in that file raises ValueError."""
    names = sorted(name for name in os.listdir(BUILT_IN_ROUTES) if name.endswith(".toml"))
    files = [os.path.join(BUILT_IN_ROUTES, name) for name in names]
    stamp: list[object] = [
        CACHE_VERSION,
        *map(_stamp, files + [os.path.join(PACKAGE, name) for name in COMPILER]),
    ]
    if user_file and os.path.isfile(user_file):
        with open(user_file, "rb") as file:
            # Its content, since two quick edits can leave a file with the same size and time.
            stamp.append(file.read())
        files.append(user_file)
        caches = [os.path.join(os.path.dirname(user_file), "cache", CACHE_NAME)]
    else:
        # Beside the bytecode, one cache serves every home. A read-only installation falls back on the home.
        in_home = os.path.join(codex_home(), "hookrig", "cache", "built-in-" + CACHE_NAME)
        caches = [os.path.join(PACKAGE, "__pycache__", CACHE_NAME), in_home]
    for cache in caches:
        if table := _read_cache(cache, stamp):
            return table
    from .compiler import compile_routes

    table = compile_routes(files)
    any(_write_cache(cache, stamp, table) for cache in caches)
    return table


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def _read_cache(path: str, stamp: list[object]) -> "Table | None":
    table: Table
    try:
        with open(path, "rb") as file:
            found, table = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return table if found == stamp else None


def _write_cache(path: str, stamp: list[object], table: "Table") -> bool:
    # Hooks run at the same time, so each writes a file of its own and swaps it in whole.
    draft = f"{path}.{os.getpid()}"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(draft, "wb") as file:
            file.write(marshal.dumps((stamp, table)))
        os.replace(draft, path)
    except OSError:
        if os.path.exists(draft):
            os.remove(draft)
        return False
    return True
