"""Read a hooks.json, or the hooks inside a config.toml, exactly as Codex does."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path

from .events import PINNED_VERSION, Version
from .handlers import Handler
from .hook_fields import Reader
from .hook_loader import load_handlers
from .json_nodes import JsonDepthError, JsonError, Node, scan_json
from .problems import Problem
from .toml_nodes import TomlError, scan_toml

__all__ = ["MAX_BYTES", "HookFile", "Problem", "parse_hook_file", "read_hook_file"]

MAX_BYTES = 2 * 1024 * 1024

_START = Node("null", line=1)
_SAVE_AS_UTF8 = "Save the file as UTF-8 without a byte order mark."


@dataclass(frozen=True)
class HookFile:
    path: Path
    # What Codex loads, in its order.
    handlers: list[Handler]
    problems: list[Problem]
    # The whole document with its lines; None when it does not parse.
    root: Node | None = field(default=None, repr=False, compare=False)
    # For each handler, the line of each of its keys and of its group's matcher.
    key_lines: dict[Handler, dict[str, int]] = field(default_factory=dict, repr=False, compare=False)

    @property
    def dropped(self) -> bool:
        """Whether Codex rejects the file as a whole."""
        return any(problem.rejects_file for problem in self.problems)


def read_hook_file(path: Path, version: Version = PINNED_VERSION) -> HookFile:
    """What this Codex version makes of the file. Faults in it become problems; only OSError is raised."""
    with path.open("rb") as file:
        return parse_hook_file(file.read(MAX_BYTES + 1), path, version)


def parse_hook_file(data: bytes, path: Path, version: Version = PINNED_VERSION) -> HookFile:
    """The same for contents that are not on disk. The suffix of `path` tells TOML from JSON."""
    reader = Reader(version, is_toml=path.suffix.lower() == ".toml")
    text = _decode(reader, data)
    root = None if text is None else _scan(reader, text)
    handlers = load_handlers(reader, root, path) if root else []
    problems = sorted(reader.problems, key=lambda problem: problem.line)
    loaded = HookFile(path, handlers, problems, root, reader.key_lines)
    if loaded.dropped:
        handlers.clear()
    return loaded


def _refuse(reader: Reader, line: int, cause: str) -> None:
    message = f"{cause}, which is more than hookrig reads"
    reader.report("over-limit", Node("null", line), message, "Move bulky data out of the file.", "file")


def _decode(reader: Reader, data: bytes) -> str | None:
    if len(data) > MAX_BYTES:
        _refuse(reader, 1, f"the file is over {MAX_BYTES // 2**20} MiB")
        return None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
        reader.reject("not-utf8", _START, "the file is UTF-16 or UTF-32, not UTF-8", _SAVE_AS_UTF8)
        return None
    if data.startswith(codecs.BOM_UTF8) and not reader.is_toml:
        reader.reject("byte-order-mark", _START, "the file starts with a byte order mark", _SAVE_AS_UTF8)
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        place = Node("null", data.count(b"\n", 0, error.start) + 1)
        reader.reject("not-utf8", place, f"byte 0x{data[error.start]:02x} is not UTF-8", _SAVE_AS_UTF8)
        return None


def _scan(reader: Reader, text: str) -> Node | None:
    try:
        return scan_toml(text) if reader.is_toml else scan_json(text)
    except JsonDepthError as error:
        _refuse(reader, error.line, error.reason)
    except JsonError as error:
        cause = f"invalid JSON (column {error.column}: {error.reason})"
        fix = "Correct the syntax." if text.strip() else 'Delete the file, or write {"hooks": {}}.'
        reader.reject("invalid-json", Node("null", error.line), cause, fix)
    except TomlError as error:
        cause = f"invalid TOML ({error.reason})"
        reader.reject("invalid-toml", Node("null", error.line), cause, "Correct the syntax.")
    return None


def line_of(file: HookFile | None, *keys: str) -> int:
    """The line of the deepest of `keys` that the file has."""
    node, line = file.root if file else None, 1
    for key in keys:
        if node := node and node.get(key):
            line = node.key_line
    return line
