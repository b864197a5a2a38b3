"""Tell the files that Codex writes for itself from those of hooks and tools."""

import re
from pathlib import Path

from .sandbox import Sandbox

# What Codex itself keeps at the top of its home, and in the temporary folder.
_CODEX_FILES = re.compile(
    r"(archived_)?sessions|skills|shell_snapshots|\.?tmp|log|cache|installation_id|config\.toml|[\w-]+-locks"
    r"|\.\w+_migration|\w+_\d+\.sqlite.*|session_index\.jsonl"
)
_CODEX_TEMPORARY_FILES = re.compile(r"codex-.*|hook_outputs")


def is_codex_file(path: Path, sandbox: Sandbox) -> bool:
    """Whether `path`, a real path in the sandbox, is one that Codex writes for itself."""
    for folder, names in (
        (sandbox.codex_home.resolve(), _CODEX_FILES),
        (sandbox.temp, _CODEX_TEMPORARY_FILES),
    ):
        if path.is_relative_to(folder):
            return bool(names.fullmatch(path.relative_to(folder).parts[0]))
    return False
