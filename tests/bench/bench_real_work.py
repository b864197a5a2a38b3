"""Bytes that reach the model's context on three everyday jobs, with the answer checked in each reply.

"Without" is the plain command's output. Codex cuts that in the middle at about 40 kB, so it also says
whether the answer would have survived. The peer's figure stands only where its replies hold the answer.
"""

import sys
import urllib.request

from workloads import LOG_FAULT, documentation_site, service_log

CODEX_OUTPUT_LIMIT = 40_000
SUITE = """
import pytest

@pytest.mark.parametrize("cents", range(1500))
def test_price_survives_rounding(cents):
    stored = cents + (cents == 777)
    assert stored == cents, f"lost a cent at {cents}"
"""
PAGES = ["json", "os", "shutil", "subprocess", "tempfile"]


def run(bench):
    large_log(bench)
    failing_suite(bench)
    documentation(bench)


def compare(bench, job, plain, answer, sides, work):
    """`work(server)` gives the replies that the model reads."""
    if answer.encode() not in plain:
        raise ValueError(f"{answer!r} is not in the plain output of {job}")
    half = CODEX_OUTPUT_LIMIT // 2
    kept = "kept" if answer.encode() in plain[:half] + plain[-half:] else "lost"
    bench.show(f"{job}: without (Codex's cut: answer {kept})", len(plain), "B")
    with bench.servers(sides) as servers:
        ours, peer = (work(server) for server in servers)
    ours[-1].expect(answer)
    found = answer in peer[-1].text
    label = f"{job}: with, answer found{'' if found else ' (not by the peer)'}"
    used = [sum(reply.size for reply in replies) for replies in (ours, peer)]
    bench.at_most(label, used[0], 8000 * len(ours), "B", used[1] if found else None)
    bench.show(f"{job}: times fewer bytes", len(plain) / used[0], "x")


def execute(code, intent, answer, server):
    """One execution, then one search if its reply lacks the answer, as a model would."""
    replies = [server.shell(code, intent=intent, may_fail=True)]
    return replies if answer in replies[0].text else [*replies, server.search(intent)]


def sides_with(bench, name, text):
    sides = bench.sides()
    for side in sides:
        (side.project / name).write_text(text, encoding="utf-8")
    return sides


def large_log(bench):
    log = service_log(50_000)
    sides = sides_with(bench, "service.log", log)
    job = "cat service.log", "fatal errors", LOG_FAULT
    compare(bench, "a large log", log.encode(), LOG_FAULT, sides, lambda server: execute(*job, server))


def failing_suite(bench):
    sides = sides_with(bench, "test_prices.py", SUITE)
    answer = "lost a cent at 777"
    plain = sides[0].run(sys.executable, "-m", "pytest", "-v", status=1).text.encode()
    job = "python -m pytest -v", "failed assertion", answer
    compare(bench, "a failing test suite", plain, answer, sides, lambda server: execute(*job, server))


def documentation(bench):
    def fetch_and_ask(server):
        fetched = server.call("ctx_fetch_and_index", requests=[{"url": url} for url in urls])
        return [fetched, server.search("what happens to the child process when the timeout of run expires")]

    with documentation_site() as site:
        urls = [f"{site}/library/{page}.html" for page in PAGES]
        plain = b"".join(urllib.request.urlopen(url).read() for url in urls)
        compare(
            bench,
            "five pages of a manual",
            plain,
            "will be killed and waited for",
            bench.sides(),
            fetch_and_ask,
        )
