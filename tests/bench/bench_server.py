"""What every thread pays for the server: start-up, memory, context bytes, and finding its rollout."""

import json

from timing import interleave


def run(bench):
    sides = bench.sides()
    bench.race("spawn to tools/list", 20, start, sides, 2)
    bench.race("first ctx_execute of a new server", 12, first_call, sides, 1)
    memory(bench, sides)
    context_bytes(bench, sides)
    identity(bench)


def start(side, number):
    with side.server() as server:
        return server.started.expect("ctx_execute", "ctx_search")


def first_call(side, number):
    with side.server() as server:
        return server.shell("pwd").expect(str(side.project))


def memory(bench, sides):
    with bench.servers(sides) as servers:
        bench.ratio("memory after start-up", *(server.memory_mib() for server in servers), 2, "MiB")
        for server in servers:
            server.shell("echo $((6 * 7))").expect("42")
            server.call("ctx_index", content="# Okapi\n\nThe okapi lives in the Ituri forest.", source="zoo")
            server.search("okapi").expect("Ituri")
        used = (server.memory_mib() for server in servers)
        bench.ratio("memory after an execution, an index and a search", *used, 2, "MiB")


def context_bytes(bench, sides):
    with bench.servers(sides) as servers:
        tools = [server.started.size for server in servers]
        instructions = [len(server.instructions.encode()) for server in servers]
    guidance = [guidance_bytes(side) for side in sides]
    bench.at_most("context: tools/list", tools[0], 6000, "B", tools[1])
    bench.at_most("context: guidance in a fresh thread", guidance[0], 500, "B", guidance[1])
    totals = map(sum, zip(tools, instructions, guidance, strict=True))
    bench.ratio("context: all that each thread pays, with instructions", *totals, unit="B")


def guidance_bytes(side):
    reply = side.hook("SessionStart", source="startup").expect("ctx_")
    return len(json.loads(reply.text)["hookSpecificOutput"]["additionalContext"].encode())


def identity(bench):
    alone = bench.ours()
    crowded = bench.sides()
    for side in crowded:
        for number in range(10_000):
            side.start_thread(f"2026/{number % 12 + 1:02}/{number % 28 + 1:02}")
    bench.race("first ctx_execute among 10,000 rollouts", 8, first_call, crowded, 1)
    with alone.server() as one, crowded[0].server() as many:
        calls = [lambda _, server=server: server.shell("pwd").expect("project") for server in (one, many)]
        bench.growth("later calls, from 1 to 10,000 rollouts", *interleave(bench.rounds(40), *calls), 1.25)
