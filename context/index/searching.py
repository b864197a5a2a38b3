"""ctx_search: answer queries from the project's index and this thread's own."""

from collections.abc import Collection
from contextlib import nullcontext
from pathlib import Path

from ...hooks.context.excerpts import clip
from ..arguments import Search
from ..tool import Call
from . import freshness
from .corpus import Corpus
from .database import reading
from .excerpts import write_hits
from .limits import BYTES_PER_HIT, MAX_REPLY_BYTES
from .passages import CODE, PROSE
from .places import project_index, thread_index
from .query import read_query
from .ranking import rank
from .store import storable
from .thread import catch_up_with_journal
from .weights import MODEL

NO_MATCH = "No match."
_CONTENT = {"code": CODE, "prose": PROSE, None: CODE | PROSE}
_ECHO_BYTES = 100


def _answer(corpus: Corpus, text: str, arguments: Search, budget: int, *, is_narrowed: bool) -> str:
    query = read_query(corpus, text)
    if not (ranked := rank(corpus, query, MODEL, _CONTENT[arguments.content_type], arguments.limit)):
        return NO_MATCH
    matches, evidence = ranked
    # Whoever names the sources knows that they are related, and wants their best part.
    if not (
        evidence.is_close_match or MODEL.is_answered(evidence) or (is_narrowed and evidence.is_partial_match)
    ):
        return NO_MATCH
    guesses = ", ".join(term.guess for term in query.terms if term.guess)
    note = clip(f"Spelling taken as: {guesses}", _ECHO_BYTES) + "\n" if guesses else ""
    budget = min(budget, arguments.limit * BYTES_PER_HIT) - len(note.encode())
    return note + write_hits(matches, arguments.limit, budget, timeline=arguments.sort == "timeline")


def _answers(corpus: Corpus, arguments: Search, budget: int, *, is_narrowed: bool) -> str:
    queries = list(dict.fromkeys(storable(query).replace("\0", " ") for query in arguments.queries))
    if arguments.content_type:
        corpus.keep_content(_CONTENT[arguments.content_type])
    reply = ""
    for done, query in enumerate(queries):
        if len(queries) > 1:
            reply += "\n\n" * bool(done) + f"## {clip(' '.join(query.split()), _ECHO_BYTES)}\n"
        # What one answer leaves unused goes to the next ones.
        share = (budget - len(reply.encode())) // (len(queries) - done)
        reply += _answer(corpus, query, arguments, share, is_narrowed=is_narrowed)
    return clip(reply, budget)


def _reply(corpus: Corpus, arguments: Search, budget: int) -> str:
    if not corpus.size:
        return f"{NO_MATCH} Nothing is indexed yet: use ctx_index or ctx_fetch_and_index."
    if arguments.source and not corpus.keep_sources(arguments.source):
        return f"{NO_MATCH} No source's label contains the text given as `source`; try without it."
    return _answers(corpus, arguments, budget, is_narrowed=bool(arguments.source))


def _attempt(
    arguments: Search, index: Path, own: Path | None, budget: int, call: Call
) -> tuple[str, list[str]]:
    """The reply, and the files that have changed since they were indexed."""
    with reading(index) as project, reading(own) if own else nullcontext() as thread:
        corpus = Corpus(project, thread, call.check_cancelled)
        reply = _reply(corpus, arguments, budget)
        return reply, [*freshness.sweep(index, project), *freshness.changed(corpus.sources_read())]


def search(arguments: Search, call: Call, budget: int = MAX_REPLY_BYTES) -> str:
    """Search everything that this call may read. The reply is at most `budget` bytes."""
    catch_up_with_journal(call)
    index, own = project_index(call), thread_index(call) if call.thread else None
    reply, stale = _attempt(arguments, index, own, budget, call)
    if stale:
        freshness.update(call, stale)
        reply, _ = _attempt(arguments, index, own, budget, call)
    return reply


def search_output(call: Call, queries: list[str], labels: Collection[str], budget: int) -> str:
    """Search only these sources of the thread's own index. The reply is at most `budget` bytes."""
    with reading(thread_index(call)) as db:
        corpus = Corpus(None, db, call.check_cancelled)
        corpus.keep_labels(map(storable, labels))
        return _answers(corpus, Search(queries), budget, is_narrowed=True)
