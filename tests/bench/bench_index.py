"""Indexing, searching and fetching the Python manual. How often a search is right is another benchmark."""

import os
import re
import shutil
import time
from functools import partial
from itertools import islice
from statistics import median

from search_corpora import harder_queries
from timing import WrongReply, interleave
from workloads import MB, documentation, documentation_site, python_docs

PLANTED = "\n\nThe okapi lives in the Ituri forest.\n"

# Each query comes with a pattern that any passage on its subject matches.
KEYWORDS = {
    "subprocess timeout kill": "timeout",
    "asyncio gather exceptions": "gather",
    "dataclass frozen field": "frozen",
    "logging rotating file handler": "rotating",
    "decimal rounding context": "rounding",
    "argparse subcommands parser": "parser",
    "sqlite3 transaction commit": "transaction",
    "pathlib glob pattern": "glob",
    "socket nonblocking mode": "socket",
    "unittest mock patch": "patch",
    "regular expression lookahead": "expression",
    "pickle protocol version": "protocol",
}
QUESTIONS = {
    "how do I read a file line by line": "line",
    "what happens when a generator is closed": "generator",
    "how can I sort a list of dictionaries by a key": "dictionar",
    "why are floating point calculations so inaccurate": "floating",
    "how do I run a function in another thread": "thread",
    "what is the difference between a list and a tuple": "tuple",
    "how do I create a temporary directory that is removed afterwards": "temporary",
    "when is a module imported only once": "module",
    "how can I convert a string to a datetime": "datetime",
    "what does the with statement do if an exception is raised": "exception",
    "how do I copy an object and everything in it": "copy",
    "which encoding is used when a text file is opened": "encoding",
}
TYPOS = {
    "subproces timout": "subprocess|timeout",
    "dictionery comprehention": "dictionary|comprehension",
    "asyncronous genrator": "asynchronous|generator",
    "temporery directry": "temporary|directory",
    "enviroment varaible": "environment|variable",
    "recursoin limmit": "recursion|limit",
    "garbadge colector": "garbage|collector",
    "virtaul enviroment": "virtual|environment",
    "keybord interupt": "keyboard|interrupt",
    "abstarct metaclas": "abstract|metaclass",
    "semaphor aquire": "semaphore|acquire",
    "decorater wraper": "decorator|wrapper",
}
LONGER = {"keywords": "keywords", "questions": "question"}
PAGES = {"108 kB": "library/json.html", "755 kB": "library/os.html", "2.6 MB": "contents.html"}


def run(bench):
    small, large = (index_text(bench, documentation(size) + PLANTED) for size in (MB, None))
    bench.growth("ctx_index: 1 to 11 MB", small["ms"], large["ms"], 14)
    search(bench, large["sides"])
    search_just_saved(bench)
    index_folder(bench)
    fetch(bench)


def index_text(bench, text):
    """Each round fills an empty index, in a server that has only just started."""
    size = len(text.encode())
    label = f"ctx_index: {size / MB:.0f} MB"
    sides, memory = {}, {}

    def index(new_side, number):
        side = sides[new_side] = new_side()
        (side.project / "manual.txt").write_text(text, encoding="utf-8")
        # For a file that looks newer than its index, the peer does some 50 ms of extra work in each search.
        os.utime(side.project / "manual.txt", (time.time() - 3600,) * 2)
        with side.server() as server:
            reply = server.call("ctx_index", path=str(side.project / "manual.txt"), source="manual")
            memory[new_side] = server.memory_mib(peak=True)
            server.search("okapi").expect("Ituri")
        return reply

    both = bench.ours, bench.peer
    ms = bench.race(label, 4 if size > 2 * MB else 8, index, both, 3, warm_up=False)
    bench.ratio(f"{label}, peak memory", *(memory[side] for side in both), unit="MiB")
    ours, peer = (sides[side].disk_bytes() / size for side in both)
    bench.at_most(f"{label}, disk over text", ours, 2.5, "x", peer)
    return {"ms": ms, "sides": [sides[side] for side in both]}


def labelled(category):
    """Queries that were written to measure quality. Any reply will do."""
    queries = (each for each in harder_queries() if (each.corpus, each.category) == ("python-docs", category))
    return {query.text: "" for query in islice(queries, 30)}


def ask(queries, server, number):
    query, word = list(queries.items())[number % len(queries)]
    reply = server.search(query)
    if not re.search(word, reply.text, re.IGNORECASE):
        raise WrongReply(f"{server.name} found nothing on {query!r}: {reply.text[:500]}")
    return reply


def search(bench, sides):
    def unrelated(server, number):
        return server.search(f"xqzvk{number} wjbfq").reject("manual")

    def first(side, number):
        with side.server() as server:
            return ask(KEYWORDS, server, number)

    kinds = {"keywords": (KEYWORDS, 5), "questions": (QUESTIONS, 5), "typos": (TYPOS, 2)}
    kinds |= {f"longer {kind}": (labelled(category), None) for kind, category in LONGER.items()}
    medians = {kind: [] for kind in kinds}
    # A server remembers its look-ups, so each pass gets new ones.
    for _ in range(1 if bench.quick else 5):
        with bench.servers(sides) as servers:
            for kind, (queries, _) in kinds.items():
                medians[kind].append(
                    interleave(len(queries), *(partial(ask, queries, each) for each in servers))
                )
    for kind, (_, target) in kinds.items():
        bench.ratio(f"ctx_search: 11 MB, {kind}", *map(median, zip(*medians[kind], strict=True)), target)
    with bench.servers(sides) as servers:
        bench.race("ctx_search: 11 MB, no match", 12, unrelated, servers, 2)
    bench.race("ctx_search: 11 MB, first call of a new server", 8, first, sides)


def search_just_saved(bench):
    """The file keeps the time at which it was written, a moment before it is indexed."""
    sides = bench.sides()
    for side in sides:
        (side.project / "manual.txt").write_text(documentation(None), encoding="utf-8")
        with side.server() as server:
            server.call("ctx_index", path=str(side.project / "manual.txt"), source="manual")
    with bench.servers(sides) as servers:
        for kind, queries in {"keywords": KEYWORDS, "questions": QUESTIONS}.items():
            medians = interleave(len(queries), *(partial(ask, queries, each) for each in servers))
            bench.ratio(f"ctx_search: 11 MB just saved, {kind}", *medians, 5)


def index_folder(bench):
    sides = bench.sides()
    sources = python_docs() / "_sources" / ("howto" if bench.quick else "")
    for side in sides:
        shutil.copytree(sources, side.project / "manual")
        (side.project / "manual" / "zoo.txt").write_text(PLANTED, encoding="utf-8")
    folders = {side.name: str(side.project / "manual") for side in sides}

    def index(server, number):
        reply = server.call("ctx_index", path=folders[server.name], maxFiles=1000)
        server.search("okapi").expect("Ituri")
        return reply

    label = f"ctx_index: a folder of {len(list(sources.rglob('*.txt')))} files"
    with bench.servers(sides) as servers:
        bench.race(label, 1, index, servers, 3, warm_up=False)
        bench.race(f"{label}, unchanged", 1, index, servers, 3, warm_up=False)


def fetch(bench):
    def fetch_page(page, server, number):
        word = f"okapi{number}{page[-6]}"
        reply = server.call("ctx_fetch_and_index", url=f"{site}/{page}?{word}+ituri", source=word)
        server.search("ituri", source=word).expect(f"{word}+ituri")
        return reply

    with documentation_site() as site, bench.servers() as servers:
        for size, page in PAGES.items():
            bench.race(f"ctx_fetch_and_index: {size} of HTML", 4, partial(fetch_page, page), servers, 2)
