"""ctx_doctor: check the runtimes, SQLite and the data root, and say what mends each fault."""

import os
import shlex
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from ..hooks.context import data
from . import VERSION
from .arguments import Arguments
from .budget import counted
from .execution.runtimes import LANGUAGES, NEEDS, find_runtime
from .index import places, sources
from .tool import Call, ToolError

LOW_DISK_MIB = 100


class Check(NamedTuple):
    name: str
    status: Literal["ok", "note", "error"]
    message: str
    fix: str = ""


def doctor(arguments: Arguments, call: Call) -> str:
    checks = examine(call)
    if any(check.status == "error" for check in checks):
        raise ToolError(describe(checks))
    return describe(checks)


def describe(checks: list[Check]) -> str:
    return "\n".join(
        f"{status:5} {name}: {message}" + (f"\n      Fix: {fix}" if fix else "")
        for name, status, message, fix in checks
    )


def examine(call: Call) -> list[Check]:
    """Nothing is created or changed."""
    place = f"{call.project} (thread {call.thread})" if call.thread else str(call.project)
    return [
        Check("context-mode", "ok", f"{VERSION} on Python {sys.version.split()[0]}"),
        Check("project", "ok", place),
        *_runtimes(call.project),
        _full_text_search(),
        *_storage(call),
    ]


def _runtimes(project: Path) -> Iterator[Check]:
    runtimes = {language: find_runtime(language, project) for language in LANGUAGES}
    yield from (Check(language, "ok", found[1]) for language, found in runtimes.items() if found)
    if missing := [language for language, found in runtimes.items() if not found]:
        needs = "; ".join(f"{language}: {NEEDS[language]}" for language in missing)
        yield Check("not installed", "note", ", ".join(missing), f"To use one, put it on PATH. {needs}.")
    if not runtimes["shell"]:
        yield Check(
            "shell", "error", "there is none, so no batch can run", "Give the server a PATH with a shell."
        )


def _full_text_search() -> Check:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5 (text)")
    except sqlite3.Error:
        fix = "Install hookrig under a Python whose SQLite has FTS5, such as one from `uv python install`."
        return Check("FTS5", "error", f"SQLite {sqlite3.sqlite_version} was built without it", fix)
    return Check("FTS5", "ok", f"SQLite {sqlite3.sqlite_version}")


def _storage(call: Call) -> Iterator[Check]:
    try:
        root = data.data_root()
    except ValueError as error:
        yield Check(
            "data root", "error", str(error), "Set CONTEXT_MODE_DIR to an absolute path, or unset it."
        )
        return
    ours = [data.threads_root(), data.projects_root()]
    yield _writable(root, ours)
    yield _space(_nearest_existing(root))
    if os.name == "posix":
        yield _permissions(ours)
    yield _index(
        "project index", places.project_index(call), "`context-mode purge` also clears it, with the journals."
    )
    if call.thread:
        yield _index(
            "thread index", places.thread_index(call), "The journal and the stored runs are not in it."
        )


def _nearest_existing(path: str) -> Path:
    return next(folder for folder in (Path(path), *Path(path).parents) if os.path.exists(folder))


def _writable(root: str, ours: list[str]) -> Check:
    for place in map(_nearest_existing, ours):
        if not place.is_dir() or not os.access(place, os.W_OK | os.X_OK):
            fix = "Make it one, or set CONTEXT_MODE_DIR to a folder of yours."
            return Check("data root", "error", f"{place} is not a writable folder", fix)
    return Check("data root", "ok", root if os.path.isdir(root) else f"{root} (created on first use)")


def _space(place: Path) -> Check:
    free = shutil.disk_usage(place).free >> 20
    if free < LOW_DISK_MIB:
        fix = (
            "Free some space, run `context-mode purge`, or set CONTEXT_MODE_DIR to a folder on another disk."
        )
        return Check("disk", "error", f"the disk of {place} is full, or nearly: {free} MiB free", fix)
    return Check("disk", "ok", f"{free:,} MiB free")


def _permissions(ours: list[str]) -> Check:
    exposed = [
        path
        for top in ours
        for folder, _, names in os.walk(top)
        for path in (folder, *(os.path.join(folder, name) for name in names))
        if _is_exposed(path)
    ]
    if not exposed:
        return Check("permissions", "ok", "only you can read the data")
    message = f"other users have access to {counted(len(exposed), 'path')}, such as {exposed[0]}"
    return Check(
        "permissions", "error", message, shlex.join(["chmod", "-R", "go=", *filter(os.path.isdir, ours)])
    )


def _is_exposed(path: str) -> bool:
    try:
        return bool(os.stat(path).st_mode & 0o077)
    except OSError:
        return False


def _index(name: str, path: Path, remark: str) -> Check:
    try:
        fault = sources.damage(path)
    except (ToolError, OSError) as error:
        return Check(name, "error", str(error))
    if fault:
        fix = f"Delete {path} and any -wal or -shm file beside it, then index again. {remark}"
        return Check(name, "error", f"{path} is corrupt or unreadable ({fault[:200]})", fix)
    return Check(name, "ok", counted(sources.usage(path).sources, "source"))
