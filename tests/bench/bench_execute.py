"""Execution, from `echo hi` to a gigabyte on stdout."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

from timing import WrongReply
from workloads import LOG_FAULT, MB, service_log

COUNT_LINES = "print('lines', FILE_CONTENT.count(chr(10)))"


def run(bench):
    sides = bench.sides()
    for lines in (1_000, 10_000, 100_000):
        text = service_log(lines)
        for side in sides:
            (side.project / f"{lines}.log").write_text(text, encoding="utf-8")
    with bench.servers(sides) as servers:
        small_calls(bench, servers)
        large_calls(bench, servers)
        scaling(bench, servers[0])
    flood(bench)


def echo(server, number):
    # The peer repeats the code in its reply, so the code must not spell the answer.
    return server.shell("echo h''i").expect("\nhi")


def python(server, number):
    return server.call("ctx_execute", language="python", code="print(6 * 707)").expect("4242")


def chatty(server, number):
    code = "for n in range(4_000): print('row', n, n * n)"
    return server.call("ctx_execute", language="python", code=code).expect("row 3999 15992001")


def batch(server, number, size=10, **arguments):
    commands = [
        {"label": f"step {n}", "command": f"echo depot{n} holds $(({n} + {number} + 7000))"}
        for n in range(size)
    ]
    reply = server.call("ctx_batch_execute", commands=commands, queries=["depot3"], **arguments)
    return reply.expect(f"depot3 holds {7003 + number}")


def count_lines(server, lines):
    reply = server.call("ctx_execute_file", path=f"{lines}.log", language="python", code=COUNT_LINES)
    return reply.expect(f"lines {lines}")


def print_log(server, lines):
    return server.shell(f"cat {lines}.log", intent="handshake refused")


def small_calls(bench, servers):
    bench.race("ctx_execute: echo hi", 120, echo, servers, 1)
    bench.race("ctx_execute: Python print", 40, python, servers)
    bench.race("ctx_execute: 4,000 Python prints", 12, chatty, servers)
    bench.race("ctx_batch_execute: ten commands, one query", 32, batch, servers, 2)
    bench.race("the same, four at a time", 20, lambda *call: batch(*call, concurrency=4), servers, 2)


def large_calls(bench, servers):
    def print_and_find(server, number):
        reply = print_log(server, 10_000)
        # The peer's reply only names sections, so its copy of the output is checked by a search.
        (reply if server is servers[0] else server.search("handshake refused")).expect("handshake")
        return reply

    bench.race("ctx_execute: 0.9 MB of output, with an intent", 8, print_and_find, servers, 2)
    bench.race("ctx_execute_file: 9 MB", 8, lambda server, _: count_lines(server, 100_000), servers)


def scaling(bench, server):
    runs = {}

    def execute(lines, number):
        reply = print_log(server, lines).expect(LOG_FAULT)
        runs[lines] = re.search(r"run-[0-9a-f]{8}", reply.text)[0]
        return reply

    def read(lines, number):
        return server.call("ctx_read", source=runs[lines], match="FATAL").expect(LOG_FAULT)

    def page(lines, number):
        line = lines * 2 // 5 + 1
        return server.call("ctx_read", source=runs[lines], start=line - 5, end=line + 5).expect(LOG_FAULT)

    def batch_of_log(lines, number):
        commands = [{"label": "log", "command": f"cat {lines}.log"}]
        return server.call("ctx_batch_execute", commands=commands, queries=["handshake"]).expect(LOG_FAULT)

    sizes = 10_000, 100_000
    bench.scale("ctx_execute: 0.9 to 9 MB of output", 4, execute, *sizes, limit=12)
    bench.scale("ctx_read: filter 0.9 to 9 MB", 8, read, *sizes, limit=12)
    bench.scale("ctx_read: a page of 0.9 to 9 MB", 8, page, *sizes, limit=12)
    bench.scale("ctx_execute_file: 0.9 to 9 MB", 8, lambda lines, _: count_lines(server, lines), *sizes)
    bench.scale("ctx_batch_execute: 90 kB to 0.9 MB", 4, batch_of_log, 1_000, 10_000, limit=12)
    bench.scale("ctx_batch_execute: 5 to 50 commands", 8, lambda size, n: batch(server, n, size), 5, 50, 12)


def flood(bench):
    size = 100 * MB if bench.quick else 1000 * MB
    ours = flood_one(bench.ours(), size)
    ours["reply"].expect("last line 42")
    # The peer kills the process at 100 MiB, and still takes most of a minute.
    peer = {} if bench.quick else flood_one(bench.peer(), size)
    label = f"{size // MB:,} MB on stdout"
    bench.show(f"{label}: time", ours["seconds"], "s", peer.get("seconds"))
    bench.at_most(f"{label}: peak memory", ours["memory"], 100, "MiB", peer.get("memory"))
    bench.at_most(f"{label}: slowest ping meanwhile", ours["ping"], 250, "ms", peer.get("ping"))
    bench.show(f"{label}: disk", ours["disk"], "MB", peer.get("disk"))
    bench.at_most(f"{label}: reply", ours["reply"].size, 8000, "B")


def flood_one(side, size):
    (side.project / "part.log").write_text(service_log(20_000)[:MB], encoding="utf-8")
    code = f"for n in $(seq {size // MB}); do cat part.log; done; echo; echo last line $((6 * 7))"
    with side.server() as server, ThreadPoolExecutor(1) as pool:
        running = pool.submit(server.shell, code, may_fail=True)
        pings = []
        while not running.done():
            pings.append(server.ping().ms)
            time.sleep(0.02)
        reply, memory = running.result(), server.memory_mib(peak=True)
    if not pings:
        raise WrongReply(f"the flood ended at once: {reply.text[:500]}")
    disk = side.disk_bytes() / MB
    return {"reply": reply, "seconds": reply.ms / 1000, "memory": memory, "ping": max(pings), "disk": disk}
