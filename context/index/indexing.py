"""ctx_index: put a text, a file or a folder into the project's index."""

import hashlib
import os
import sqlite3
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from ..budget import counted
from ..tool import Call, ToolError
from . import store
from .credentials import has_credential_name, in_credential_folder
from .files import CREDENTIALS, Skipped, read_file, stamp
from .limits import MAX_FILE_BYTES, MAX_FOLDER_FILES
from .store import Document

# These two would load msgspec and pathspec, which take longer than indexing a small file.
if TYPE_CHECKING:
    from ..arguments import Index
    from .folders import Filters


def index(arguments: "Index", call: Call) -> str:
    if (arguments.content is None) == (not arguments.path):
        raise ToolError("Give either `content` or `path`.")
    if arguments.content is not None:
        return _index_one(_text_document(arguments.content, arguments.source), call)
    return index_path(arguments.path or "", arguments.source, arguments, call)


def index_path(name: str, label: str | None, filters: "Filters", call: Call) -> str:
    if "\0" in name:
        raise ToolError("`path` holds a NUL character, which no file name can.")
    path = Path(os.path.realpath(call.resolve(name)))
    if store.storable(str(path)) != str(path):
        raise ToolError(f"{path} was not indexed: its name is not in UTF-8. Rename it.")
    if path.is_dir():
        return _index_folder(path, label, filters, call)
    try:
        if has_credential_name(str(path)) or in_credential_folder(str(path)):
            raise Skipped(CREDENTIALS)
        document = read_file(str(path), label or _label(path, call))
    except Skipped as reason:
        raise ToolError(f"{path} was not indexed: {reason}. ctx_execute_file can process any file.") from None
    except OSError as error:
        raise ToolError(f"Cannot read `path` {path}: {error.strerror}.") from None
    return _index_one(document, call)


def _text_document(content: str, label: str | None) -> Document:
    data = content.encode(errors="replace")
    if not content.strip():
        raise ToolError("`content` is empty, so there is nothing to index.")
    if len(data) > MAX_FILE_BYTES:
        raise ToolError(f"`content` is over {MAX_FILE_BYTES >> 20} MiB. Index it in parts.")
    # Named after its content, one unlabelled text never replaces another.
    return Document(label or f"text-{hashlib.sha256(data).hexdigest()[:8]}", content.removeprefix("\ufeff"))


def _label(path: Path, call: Call) -> str:
    project = os.path.realpath(call.project)
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()


def _index_one(document: Document, call: Call) -> str:
    lines = document.text.count("\n") + 1

    def advance(line: int) -> None:
        call.check_cancelled()
        call.progress(line, lines, document.label)

    with store.editing(call) as db:
        outcome, source = store.put(db, document, advance)
    verb = {"added": "Indexed", "updated": "Replaced", "unchanged": "Unchanged:"}[outcome]
    return f"{verb} {store.described(source)}. Query it with ctx_search."


def _index_file(db: sqlite3.Connection, path: str, label: str, call: Call) -> str:
    """Bring one file of a folder up to date. Returns the outcome, or raises Skipped."""
    if store.storable(path) != path:
        raise Skipped("name not in UTF-8")
    old = store.find(db, label)
    try:
        if old and old.origin == path and old.stamp == stamp(os.stat(path)):
            return "unchanged"
        document = read_file(path, label)
    except (Skipped, OSError) as reason:
        if old and old.origin == path:
            store.remove(db, old)
        raise reason if isinstance(reason, Skipped) else Skipped("unreadable") from None
    return store.put(db, document, lambda line: call.check_cancelled())[0]


def _index_folder(folder: Path, label: str | None, filters: "Filters", call: Call) -> str:
    from .folders import Selection

    selection = Selection(folder, filters, call)
    if len(selection.files) > MAX_FOLDER_FILES:
        raise ToolError(
            f"{folder} has over {MAX_FOLDER_FILES:,} files. Narrow it with `include` or `exclude`."
        )
    prefix = f"{store.storable(label or _label(folder, call)).rstrip('/')}/".removeprefix("./")
    outcomes: Counter[str] = Counter()
    with store.editing(call) as db:
        inside, ignored = os.path.join(folder, ""), set(selection.ignored)
        for source in store.select(db, "kind = 'file' AND instr(origin, ?) = 1", inside):
            if source.origin not in selection.files and _is_gone(source.origin, ignored):
                store.remove(db, source)
                outcomes["removed"] += 1
        for done, (path, name) in enumerate(selection.files.items()):
            call.check_cancelled()
            call.progress(done, len(selection.files), name)
            try:
                outcomes[_index_file(db, path, prefix + name, call)] += 1
            except Skipped as reason:
                selection.skipped[str(reason)] += 1
    if selection.ignored:
        selection.skipped["in .gitignore"] = len(selection.ignored)
    return _folder_report(prefix or "./", outcomes, selection.skipped)


def _is_gone(path: str, ignored: set[str]) -> bool:
    places = [path, *(os.path.join(above, "") for above in Path(path).parents)]
    return not os.path.isfile(path) or not ignored.isdisjoint(places)


def _folder_report(name: str, outcomes: Counter[str], skipped: Counter[str]) -> str:
    def listed(counts: Counter[str]) -> str:
        return ", ".join(f"{count:,} {what}" for what, count in sorted(counts.items()))

    files = outcomes.total() - outcomes["removed"]
    report = f"Indexed {counted(files, 'file')} in {name}"
    report += f": {listed(outcomes)}." if outcomes else "."
    return f"{report} Skipped: {listed(skipped)}." if skipped else report
