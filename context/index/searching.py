"""ctx_search: answer queries from the project's index and this thread's own."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..arguments import Search
from ..tool import Call
from .corpus import Corpus
from .database import reading
from .freshness import sweep
from .limits import BYTES_PER_HIT, MAX_REPLY_BYTES
from .passages import CODE, PROSE
from .places import indexes, thread_index
from .search import answer
from .thread import catch_up_with_journal

_CONTENT = {"code": CODE, "prose": PROSE, None: CODE | PROSE}


@contextmanager
def _opened(paths: list[Path]) -> Iterator[Corpus]:
    with ExitStack() as stack:
        yield Corpus([db for path in paths if (db := stack.enter_context(reading(path)))])


def _answers(corpus: Corpus, arguments: Search, budget: int) -> str:
    share = min(arguments.limit * BYTES_PER_HIT, budget // len(arguments.queries))
    return "\n\n".join(
        f"## {query}\n"
        + answer(
            corpus,
            query,
            limit=arguments.limit,
            budget=share,
            content=_CONTENT[arguments.content_type],
            timeline=arguments.sort == "timeline",
        )
        for query in arguments.queries
    )


def search(arguments: Search, call: Call, budget: int = MAX_REPLY_BYTES) -> str:
    """Search everything that this call may read. The reply is at most `budget` bytes."""
    catch_up_with_journal(call)
    sweep(call)
    with _opened(indexes(call)) as corpus:
        if part := (arguments.source or "").casefold():
            corpus.keep_sources(lambda source: part in source.label.casefold())
        return _answers(corpus, arguments, budget)


def search_output(call: Call, queries: list[str], labels: Collection[str], budget: int) -> str:
    """Search only these sources of the thread's own index. The reply is at most `budget` bytes."""
    with _opened([thread_index(call)]) as corpus:
        corpus.keep_sources(lambda source: source.label in labels)
        return _answers(corpus, Search(queries), budget)
