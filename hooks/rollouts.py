"""Find the file in which Codex records a thread, and verify whose it is."""

import json
import os
import sys

from .codex_home import codex_home

ROLLOUT_FOLDERS = ("sessions", "archived_sessions")
PLAIN, COMPRESSED = ".jsonl", ".jsonl.zst"
# The first record holds the model's base instructions, which take about 20 KB.
MAX_HEADER_BYTES = 8 * 1024 * 1024


class RolloutError(ValueError):
    """A thread could not be identified. The message is fit to show as it is."""


class Rollout:
    """A verified thread. `project` is the folder that it started in."""

    def __init__(self, path: str, thread_id: str, project: str) -> None:
        self.path = path
        self.thread_id = thread_id
        self.project = project
        # Reverting turns continues a thread in a new file, which has an id of its own.
        self.file_id = _file_id(path, thread_id)
        # The thread that the user forked this one from.
        self.forked_from: str | None = None
        # After a fork or a revert: the id of the file that holds the earlier history, and how many
        # of that file's bytes still count.
        self.base: tuple[str, int] | None = None
        # The line that proved all this.
        self.first_line = b""


def is_thread_id(value: object) -> bool:
    """Whether `value` is a UUID as Codex writes them, which also makes it safe as a file name."""
    return (
        isinstance(value, str)
        and [len(part) for part in value.split("-")] == [8, 4, 4, 4, 12]
        and not value.strip("0123456789abcdef-")
    )


def find_rollout(thread_id: object, searched: list[str] | None = None) -> Rollout:
    """The one rollout of `thread_id` in a Codex home, live or archived.

    Of a reverted thread, which has several files, this is the first. They all prove the same project, so
    nothing depends on which of them is being written. `searched` receives each folder that was listed.
    """
    thread_id = _checked_id(thread_id)
    home = codex_home()
    paths = _paths_of(thread_id, home, [] if searched is None else searched)
    if not paths:
        raise RolloutError(
            f"thread {thread_id} has no rollout in {home}. An ephemeral thread has none; otherwise check "
            'that this process gets Codex\'s CODEX_HOME (env_vars = ["CODEX_HOME"] for an MCP server)'
        )
    rollouts = [verify_rollout(path, thread_id) for path in paths]
    if len(rollouts) > 1 and not _are_one_history(rollouts):
        raise RolloutError(
            f"thread {thread_id} is ambiguous: it has {len(paths)} rollouts ({', '.join(paths[:3])}). "
            f"Move the copies out of {home}"
        )
    return min(rollouts, key=lambda rollout: rollout.file_id != thread_id)


def _are_one_history(rollouts: list[Rollout]) -> bool:
    """Whether the files are what reverts leave: each goes on from another, or from the thread's start."""
    files = {rollout.file_id: rollout for rollout in rollouts}
    if len(files) < len(rollouts) or len({(one.project, one.forked_from) for one in rollouts}) > 1:
        return False
    bases = {one.file_id: one.base[0] for one in rollouts if one.base}
    # A fork can also be reverted to a turn that it inherited, which lies in another thread's file.
    if not (rollouts[0].forked_from or files.keys() >= set(bases.values())):
        return False
    while rooted := [file_id for file_id, base in bases.items() if base not in bases]:
        for file_id in rooted:
            del bases[file_id]
    return not bases


def verify_rollout(path: str, thread_id: object) -> Rollout:
    """The rollout at `path`, provided that its first record says it belongs to `thread_id`."""
    thread_id = _checked_id(thread_id)
    first_line, header = _read_header(path)
    if header.get("id") != thread_id:
        raise RolloutError(
            f"{path} belongs to thread {str(header.get('id'))[:40]}, not {thread_id}; start a new thread"
        )
    project = header.get("cwd")
    if not isinstance(project, str) or not os.path.isabs(project):
        raise RolloutError(f"the first record of {path} names no absolute project folder; start a new thread")
    rollout = Rollout(path, thread_id, project)
    rollout.first_line = first_line
    # A subagent's header names its parent as a fork's does.
    if is_thread_id(header.get("forked_from_id")) and not header.get("parent_thread_id"):
        rollout.forked_from = str(header["forked_from_id"])
    match header.get("history_base"):
        case {"thread_id": str(file_id), "end_byte_offset": int(offset)}:
            rollout.base = file_id, offset
    return rollout


def _file_id(path: str, thread_id: str) -> str:
    own_id = os.path.basename(path).partition(f"{thread_id}_")[2].partition(".")[0]
    return own_id if is_thread_id(own_id) else thread_id


def _checked_id(thread_id: object) -> str:
    if thread_id is None or thread_id == "":
        raise RolloutError("the thread id is missing; Codex 0.163.0 and later send one with every call")
    if not is_thread_id(thread_id):
        raise RolloutError(f"the thread id {thread_id!r:.60} is malformed; it must be a lower-case UUID")
    return str(thread_id)


def _paths_of(thread_id: str, home: str, searched: list[str]) -> list[str]:
    """Every folder is listed, because only that shows a second copy."""
    paths = set()
    for top in (os.path.join(home, name) for name in ROLLOUT_FOLDERS):
        # Even a missing one, which may yet appear.
        searched.append(top)
        for folder, _, names in os.walk(top, followlinks=True):
            searched.append(folder)
            ours = [name for name in names if thread_id in name and _is_rollout_of(name, thread_id)]
            paths |= {os.path.join(folder, name) for name in ours}
    # While Codex compresses or reopens a rollout, both forms of it exist side by side.
    return sorted(paths - {path + ".zst" for path in paths})


def _is_rollout_of(name: str, thread_id: str) -> bool:
    file_id = _file_id(name, thread_id)
    ids = thread_id if file_id == thread_id else f"{thread_id}_{file_id}"
    return name.startswith("rollout-") and name.endswith((f"-{ids}{PLAIN}", f"-{ids}{COMPRESSED}"))


def _read_header(path: str) -> tuple[bytes, dict[str, object]]:
    try:
        record = json.loads(line := _first_line(path))
    except OSError as error:
        raise RolloutError(f"cannot read the rollout {path}: {error.strerror or error}") from error
    except (ValueError, RecursionError):
        record = None
    if isinstance(record, dict) and record.get("type") == "session_meta":
        header = record.get("payload")
        if isinstance(header, dict):
            return line, header
    raise RolloutError(f"{path} does not start with a session_meta record; start a new thread")


def _first_line(path: str) -> bytes:
    if not path.endswith(COMPRESSED):
        with open(path, "rb") as file:
            return file.readline(MAX_HEADER_BYTES)
    # Only the server gets here: Codex decompresses a rollout before it runs the thread's hooks.
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as compressed:
            return compressed.readline(MAX_HEADER_BYTES)
    except (zstd.ZstdError, EOFError):
        return b""
