"""Turn whatever a tool raised into what failed and what to do next."""

import errno
import sys

from .tool import ToolError

SQLITE_BUSY, SQLITE_CORRUPT, SQLITE_FULL, SQLITE_NOTADB = 5, 11, 13, 26
DOCTOR = "Run ctx_doctor, or `context-mode doctor`, to see what to do."
FULL = "The disk is full. What was stored before is intact. Free some space, or remove data with ctx_purge."


def explain(error: Exception) -> str:
    if isinstance(error, ToolError):
        return str(error)
    if (code := getattr(error, "sqlite_errorcode", None)) is not None:
        return _database_failure(code & 0xFF, error)
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return FULL
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. {DOCTOR}"
    import traceback

    traceback.print_exception(error, file=sys.stderr)
    return (
        f"context-mode failed unexpectedly, with {type(error).__name__}: {error}. Its stderr has the details."
    )


def _database_failure(code: int, error: Exception) -> str:
    if code == SQLITE_FULL:
        return FULL
    if code in (SQLITE_CORRUPT, SQLITE_NOTADB):
        return f"An index is corrupt ({error}). {DOCTOR}"
    if code == SQLITE_BUSY:
        return "Another process is holding the index. Nothing was changed; try again."
    return f"An index could not be used ({error}); the disk may be full or read-only. {DOCTOR}"
