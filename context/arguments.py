"""The arguments of each tool. On the wire, names are in camel case."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

DEFAULT_TIMEOUT_MS = 120_000
# Codex gives up on a tool after 300 s, and the partial output has to reach it before then.
MAX_TIMEOUT_MS = 290_000
MAX_REPLY_BYTES = 8000
# For each stream of a run, and for all that one batch indexes.
MAX_STORED_MIB = 64
MAX_INDEXED_MIB = 4
MAX_CONTENT_MIB = 512

Text = Annotated[str, Meta(min_length=1)]
Positive = Annotated[int, Meta(ge=1)]
Timeout = Annotated[float, Meta(ge=1, le=MAX_TIMEOUT_MS)]
Concurrency = Annotated[int, Meta(ge=1, le=8)]
Queries = Annotated[list[Text], Meta(min_length=1, max_length=20)]


class Arguments(Struct, rename="camel", forbid_unknown_fields=True):
    pass


class Execute(Arguments):
    language: str
    code: str
    timeout: Timeout = DEFAULT_TIMEOUT_MS
    cwd: str = ""
    intent: str = ""
    background: bool = False


class ExecuteFile(Arguments):
    path: Text
    language: str
    code: str
    timeout: Timeout = DEFAULT_TIMEOUT_MS
    intent: str = ""


class Command(Arguments):
    label: str
    command: str


class BatchExecute(Arguments, rename=None):
    commands: Annotated[list[Command], Meta(min_length=1, max_length=50)]
    queries: Annotated[list[Text], Meta(max_length=20)] = []
    timeout: Timeout = DEFAULT_TIMEOUT_MS
    concurrency: Concurrency = 1
    cwd: str = ""
    query_scope: Literal["batch", "global"] = "batch"


class Read(Arguments):
    source: Text
    start: int = 1
    end: Positive | None = None
    column: Positive = 1
    match: str = ""
    context: Annotated[int, Meta(ge=0, le=50)] = 0


class Index(Arguments):
    content: str | None = None
    path: str | None = None
    source: str | None = None
    include: list[str] = []
    exclude: list[str] = []
    extensions: list[str] = []
    max_depth: Annotated[int, Meta(ge=0)] | None = None
    max_files: Positive | None = None
    respect_gitignore: bool = True
    follow_symlinks: bool = False


class Search(Arguments):
    queries: Queries
    limit: Annotated[int, Meta(ge=1, le=50)] = 3
    source: str | None = None
    content_type: Literal["code", "prose"] | None = None
    sort: Literal["relevance", "timeline"] = "relevance"


class Request(Arguments):
    url: Text
    source: str | None = None


class FetchAndIndex(Arguments):
    url: str | None = None
    source: str | None = None
    requests: list[Request] = []
    concurrency: Concurrency = 1
    force: bool = False
    ttl: Annotated[int, Meta(ge=0)] = 86_400_000


class Purge(Arguments):
    confirm: bool
    scope: Literal["session", "project"]
    session_id: str | None = None
