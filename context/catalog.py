"""The ten tools: what the model is told about each, and the function behind it."""

import contextlib
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from ..hooks.context.excerpts import clip
from . import arguments as given
from . import usage
from .arguments import MAX_INDEXED_MIB, MAX_REPLY_BYTES, MAX_STORED_MIB, MAX_TIMEOUT_MS
from .execution.runtimes import installed_languages
from .expiry import sweep_soon
from .failures import explain
from .fetch import limits as fetch
from .index import limits as index
from .schemas import parse_arguments, schema_of
from .tool import Call, Cancelled, require_data_root

INSTRUCTIONS = (
    "Keeps bulk output out of context: run code and print only the answer, "
    "or index files and pages and search them."
)

# Codex asks for approval unless a tool only reads, or neither destroys anything nor reaches outside.
READS = {"readOnlyHint": True, "openWorldHint": False}
ADDS = {"destructiveHint": False, "openWorldHint": False}
FETCHES = {"destructiveHint": False, "openWorldHint": True}
DELETES = {"destructiveHint": True, "openWorldHint": False}
RUNS = {"destructiveHint": True, "openWorldHint": True}


class Tool(NamedTuple):
    """`function` is `module:name` under this package, imported at the first call."""

    function: str
    arguments: type[given.Arguments]
    annotations: dict[str, bool]
    description: str


TOOLS = {
    "ctx_execute": Tool(
        "execution.execute:execute",
        given.Execute,
        RUNS,
        "Use when output may be long (logs, tests, data): run code in the project and print only what "
        "you need. No sandbox, stdin or background. "
        f"Reply max {MAX_REPLY_BYTES} B: longer output gives head, tail, lines matching `intent` "
        f"and a run id for ctx_read ({MAX_STORED_MIB} MiB kept per stream). timeout: ms.",
    ),
    "ctx_execute_file": Tool(
        "execution.execute:execute_file",
        given.ExecuteFile,
        RUNS,
        f"Process a file without reading it into context: ctx_execute with variables "
        f"FILE_CONTENT (text, max {given.MAX_CONTENT_MIB} MiB) "
        "and FILE_CONTENT_PATH.",
    ),
    "ctx_batch_execute": Tool(
        "execution.batch:batch_execute",
        given.BatchExecute,
        RUNS,
        f"Run shell commands, index {MAX_INDEXED_MIB} MiB of their output for this thread, answer queries. "
        f"Reply max {MAX_REPLY_BYTES} B. timeout: ms, shared; "
        f"each if concurrent ({MAX_TIMEOUT_MS // 1000} s in all).",
    ),
    "ctx_read": Tool(
        "reading:read",
        given.Read,
        READS,
        'Read lines start..end of a run id, indexed source or "journal"; negative start counts from the end. '
        "match: keep lines with this plain text (any case; a|b), plus `context` lines. "
        f"Reply max {MAX_REPLY_BYTES} B.",
    ),
    "ctx_index": Tool(
        "index.indexing:index",
        given.Index,
        ADDS,
        "Index `content` or a file/folder `path` for ctx_search; the same `source` label replaces. "
        f"Max {index.MAX_FILE_BYTES >> 20} MiB a file, {index.MAX_FOLDER_FILES} files.",
    ),
    "ctx_search": Tool(
        "index.searching:search",
        given.Search,
        READS,
        'Search indexed content, batch output and thread history (source "journal"). '
        f"Hits are excerpts: {index.BYTES_PER_HIT} B x limit a query, {index.MAX_REPLY_BYTES} B in all.",
    ),
    "ctx_fetch_and_index": Tool(
        "fetch.fetching:fetch_and_index",
        given.FetchAndIndex,
        FETCHES,
        f"Fetch and index http(s) pages for ctx_search: `url`, or `requests`. "
        f"Max {fetch.MAX_REQUESTS} requests; "
        f"each {fetch.MAX_PAGE_BYTES >> 20} MiB, "
        f"{fetch.TIMEOUT_S} s, {fetch.MAX_REDIRECTS} redirects. ttl: cache ms.",
    ),
    "ctx_purge": Tool(
        "purging:purge",
        given.Purge,
        DELETES,
        "Delete for good this thread's journal and runs (session), "
        "or the project's index and all its threads' data (project).",
    ),
    "ctx_stats": Tool("stats:stats", given.Arguments, READS, "Context saved and data stored."),
    "ctx_doctor": Tool("doctor:doctor", given.Arguments, READS, "Check runtimes and storage."),
}
# Housekeeping saves no context, and counting a purge would write into what it has just emptied.
UNCOUNTED = ("ctx_purge", "ctx_stats", "ctx_doctor")


def describe_tools(folder: Path) -> list[dict[str, Any]]:
    languages = installed_languages(folder)
    listing = []
    for name, tool in TOOLS.items():
        schema = schema_of(tool.arguments)
        if languages and "language" in schema["properties"]:
            schema["properties"]["language"]["enum"] = languages
        listing.append(
            {
                "name": name,
                "description": tool.description,
                "inputSchema": schema,
                "annotations": tool.annotations,
            }
        )
    return listing


def warm_up() -> None:
    """Use the wait for the model to get execution ready. A failure here shows again at the first call."""
    with contextlib.suppress(Exception):
        for module in ("execute", "launchers.interpreted"):
            import_module(f".execution.{module}", __package__)


@cache
def _function(name: str) -> Callable[[Any, Call], str]:
    module, function = name.split(":")
    found: Callable[[Any, Call], str] = getattr(import_module(f".{module}", __package__), function)
    return found


def call_tool(name: str, raw: dict[str, Any], identify: Callable[[], Call]) -> tuple[str, bool]:
    """The reply's text, and whether it reports a failure. Only a cancellation is raised."""
    tool = TOOLS[name]
    call = None
    try:
        parsed = parse_arguments(tool.arguments, raw)
        if name != "ctx_doctor":
            require_data_root()
        call = identify()
        text, failed = _function(tool.function)(parsed, call), False
    except Cancelled:
        raise
    except Exception as error:
        text, failed = clip(explain(error), MAX_REPLY_BYTES), True
    if call and name not in UNCOUNTED:
        usage.record(call, name, text)
        sweep_soon(call)
    return text, failed
