"""How often one query with `limit: 3` brings back the answering sentence, and in how many bytes.

The ranking was tuned on one half of the queries, so the held-out half is the one to quote. To score any
other MCP server that has ctx_index and ctx_search, put its command in HOOKRIG_BENCH_SERVER: it
takes the peer's column.
"""

import os
import re
import shlex
from statistics import mean
from typing import NamedTuple

from search_corpora import CORPORA, JOINED, Query, copy_corpus, labelled_queries, unseen_queries, with_joined
from sides import Side

NOTHING_FOUND = re.compile(r"\W*no (match|result)", re.IGNORECASE)


class Other(Side):
    name = "the other server"

    def server_command(self):
        return shlex.split(os.environ["HOOKRIG_BENCH_SERVER"])


class Outcome(NamedTuple):
    query: Query
    is_right: bool
    size: int


def ask(server, query):
    # The reply comes without its echo of the query, which may hold the phrase.
    text = server.search(query.text, limit=3).text
    size = len(text.encode())
    is_right = query.is_answered_by(text) if query.phrases else bool(NOTHING_FOUND.match(text))
    return Outcome(query, is_right, size)


def score(new_side, queries):
    """Each corpus gets its own index. A query whose answer the installed version lacks is left out."""
    outcomes = []
    for corpus in dict.fromkeys(query.corpus for query in queries):
        side = new_side()
        folder = side.project / "corpus"
        text = copy_corpus(corpus, folder)
        if not text:
            print(f"  {corpus} is left out; to include it: apt-get install {CORPORA[corpus][0]}")
            continue
        suffixes = sorted({path.suffix for path in folder.rglob("*") if path.is_file()})
        with side.server() as server:
            server.call("ctx_index", path=str(folder), extensions=suffixes, maxFiles=2000)
            asked = [query for query in queries if query.corpus == corpus]
            outcomes += [
                ask(server, each) for each in asked if all(phrase in text for phrase in each.phrases[:1])
            ]
    return outcomes


def share(outcomes):
    return 100 * mean(outcome.is_right for outcome in outcomes)


def chosen(wanted, *sides):
    return [[each for each in outcomes if wanted(each.query)] for outcomes in sides]


def label_of(category):
    return "  unrelated, and got nothing" if category == "unrelated" else f"  found, {category}"


def show_share(bench, label, ours, theirs):
    if ours:
        bench.show(f"{label} ({len(ours)})", share(ours), "%", share(theirs))


def report(bench, ours, theirs):
    def show(label, wanted):
        show_share(bench, label, *chosen(wanted, ours, theirs))

    def is_held_out(query):
        return query.held_out and query.corpus != JOINED

    held_out, their_held_out = chosen(lambda query: is_held_out(query) and query.phrases, ours, theirs)
    bench.at_least(f"found, held-out half ({len(held_out)})", share(held_out), 90, "%", share(their_held_out))
    sizes, their_sizes = ([each.size for each in outcomes] for outcomes in (held_out, their_held_out))
    bench.at_most("reply, mean", mean(sizes), 2000, "B", mean(their_sizes))
    bench.at_most("reply, largest", max(sizes), 2000, "B", max(their_sizes))
    for category in dict.fromkeys(each.query.category for each in ours):
        show(
            label_of(category), lambda query, wanted=category: is_held_out(query) and query.category == wanted
        )
    show(
        "found, all but blind",
        lambda query: is_held_out(query) and query.phrases and query.category != "blind",
    )
    show("found, python-docs in the joined manual", lambda query: query.held_out and query.corpus == JOINED)
    show("found, tuning half", lambda query: not query.held_out and query.phrases and query.corpus != JOINED)


def report_unseen(bench, ours, theirs):
    groups = {"found, unseen manuals": lambda query: query.phrases}
    for category in dict.fromkeys(each.query.category for each in ours):
        groups[label_of(category)] = lambda query, wanted=category: query.category == wanted
    for label, wanted in groups.items():
        show_share(bench, label, *chosen(wanted, ours, theirs))


def run(bench):
    queries = [query for query in with_joined(labelled_queries()) if query.held_out or not bench.quick]
    rival = (lambda: Other(bench.folder())) if os.environ.get("HOOKRIG_BENCH_SERVER") else bench.peer
    report(bench, score(bench.ours, queries), score(rival, queries))
    if not bench.quick:
        report_unseen(bench, score(bench.ours, unseen_queries()), score(rival, unseen_queries()))
