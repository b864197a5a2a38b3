"""ctx_fetch_and_index: put web pages into the project's index, and reply with their outlines only."""

import sqlite3
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from urllib3.util import Url

from ..arguments import FetchAndIndex, Request
from ..index import store
from ..index.database import reading
from ..index.outline import outline
from ..index.places import project_index
from ..index.store import Document, Source
from ..tool import Call, ToolError
from . import caching
from .addresses import checked_start
from .download import TIMED_OUT, Response, download
from .limits import CALL_TIMEOUT_S, MAX_REQUESTS, TIMEOUT_S
from .pages import page_text

_OUTLINE_CHARS = 600


def fetch_and_index(arguments: FetchAndIndex, call: Call) -> str:
    requests = [*([Request(arguments.url, arguments.source)] if arguments.url else []), *arguments.requests]
    if not 1 <= len(requests) <= MAX_REQUESTS:
        raise ToolError(f"Give `url`, or `requests` with 1 to {MAX_REQUESTS} entries.")
    last_start = time.monotonic() + CALL_TIMEOUT_S - TIMEOUT_S

    def attempt(request: Request) -> tuple[bool, str]:
        name = f"request {requests.index(request) + 1}" if len(requests) > 1 else "`url`"
        try:
            url = checked_start(request.url)
            name = url.url[:200]
            if time.monotonic() > last_start:
                raise ToolError("the call ran out of time before its turn; ask for it again")
            return True, _fetch(url, request.source, arguments, call, _OUTLINE_CHARS // len(requests))
        except ToolError as error:
            return False, f"Failed to fetch {name}: {error}."

    outcomes = []
    with ThreadPoolExecutor(arguments.concurrency) as pool:
        for outcome in pool.map(attempt, requests):
            outcomes.append(outcome)
            call.progress(len(outcomes), len(requests), "pages")
    report = "\n".join(line for _, line in outcomes)
    if not any(succeeded for succeeded, _ in outcomes):
        raise ToolError(report)
    return f"{report}\nQuery with ctx_search, or page through with ctx_read."


def _place(db: sqlite3.Connection | None, url: str, wanted: str | None) -> tuple[str, Source | None]:
    """The page's label, and what is stored under it. A page never replaces a different source."""
    wanted = store.storable(wanted or "")
    if db is None:
        return wanted or url, None
    if not wanted and (known := store.select(db, "kind = 'page' AND origin = ?", url)):
        return known[0].label, known[0]
    label = wanted or url
    while (holder := store.find(db, label)) and holder.origin != url:
        label = f"{label} {url}"
    return label, holder


def _download(url: Url, conditions: dict[str, str], call: Call) -> Response:
    """Download in a thread that can be abandoned, since a name look-up can be neither timed nor cancelled."""
    deadline = time.monotonic() + TIMEOUT_S
    result: Future[Response] = Future()

    def run() -> None:
        try:
            result.set_result(download(url, conditions, deadline))
        except Exception as error:
            result.set_exception(error)

    call.check_cancelled()
    threading.Thread(target=run, daemon=True).start()
    while not wait([result], timeout=0.1).done:
        call.check_cancelled()
        if time.monotonic() > deadline:
            raise ToolError(TIMED_OUT)
    return result.result()


def _fetch(url: Url, wanted: str | None, arguments: FetchAndIndex, call: Call, room: int) -> str:
    with reading(project_index(call)) as db:
        _, stored = _place(db, url.url, wanted)
    if stored and not arguments.force and caching.is_fresh(stored, arguments.ttl):
        minutes = (time.time() - stored.time) / 60
        return f"Cached: {store.described(stored)}, from {minutes:.0f} min ago. `force` fetches it again."
    response = _download(url, caching.conditions(stored) if stored and not arguments.force else {}, call)
    text = "" if response.status == 304 else page_text(response)
    with store.editing(call) as db:
        label, stored = _place(db, url.url, wanted)
        if response.status == 304:
            if stored is None:
                raise ToolError("the stored page was purged meanwhile; ask for it again")
            db.execute("UPDATE sources SET time = ? WHERE label = ?", (time.time(), label))
            return f'Unchanged: "{label}", as the server confirms.'
        page = Document(label, text, "page", url.url, caching.stamp(response.headers))
        _, source = store.put(db, page, lambda line: call.check_cancelled())
    return f"Indexed {store.described(source)}. {_preview(text, room)}"


def _preview(text: str, room: int) -> str:
    headings = [mark.name for mark in outline(text[:300_000], code=False).marks if mark.level <= 3]
    preview = (
        f"Sections: {'; '.join(headings)}"
        if len(headings) > 1
        else f"Starts: {' '.join(text[: room * 2].split())}"
    )
    return preview if len(preview) <= room else f"{preview[:room]}…"
