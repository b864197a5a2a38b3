"""Tell whether a repository holds a route's marker files."""

import os

from ..projects import folders_from_root

# Bounds that keep the search to a few milliseconds in a repository of any size.
MAX_DEPTH = 4
MAX_FOLDERS = 200
MAX_ENTRIES = 5_000
MAX_MARKER_BYTES = 256 * 1024
# Other people's code says nothing about this project's stack.
SKIPPED_FOLDERS = frozenset({"node_modules", "vendor", "venv", "__pycache__", "target", "dist", "build"})


def has_marker(cwd: str, markers: list[str]) -> bool:
    """`markers` are lower-case: a file's `name`, `*.extension`, or `name:text` for a file that holds text."""
    # The folders from `cwd` up to the root come first, then what lies below them, level by level.
    queue = [(folder, 0) for folder in reversed(folders_from_root(cwd))]
    queued = {folder for folder, _ in queue}
    endings = tuple(marker.partition(":")[0].lstrip("*") for marker in markers)
    entries_left = MAX_ENTRIES
    for folder, depth in queue:
        for entry in _entries(folder, entries_left):
            entries_left -= 1
            name = entry.name.lower()
            if entry.is_dir(follow_symlinks=False):
                wanted = name not in SKIPPED_FOLDERS and name[0] != "." and entry.path not in queued
                if wanted and depth < MAX_DEPTH and len(queue) < MAX_FOLDERS:
                    queue.append((entry.path, depth + 1))
            elif name.endswith(endings) and any(_is_marker(entry.path, name, marker) for marker in markers):
                return True
    return False


def _entries(folder: str, limit: int) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            # No one folder may use up the whole allowance.
            return [entry for _, entry in zip(range(limit // 2), entries, strict=False)]
    except OSError:
        return []


def _is_marker(path: str, name: str, marker: str) -> bool:
    pattern, _, text = marker.partition(":")
    if not (name.endswith(pattern[1:]) if pattern.startswith("*") else name == pattern):
        return False
    if not text:
        return True
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        # JSON may spell a slash as \/.
        return text.encode() in file.read(MAX_MARKER_BYTES).lower().replace(b"\\/", b"/")
