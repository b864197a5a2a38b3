"""The six context hooks as whole processes: beside the peer, in a long thread, and on large payloads."""

import json
import shutil
from functools import partial

import thread_script as thread
from timing import Reply, interleave
from workloads import MB

# Two timings of the same thing differ by this much.
NOISE = 1.15


def send(step, side, number, size=1):
    event, fields = step(side, number, size)
    return side.hook(event, **fields)


def before_compact(side, number):
    return side.hook("PreCompact", trigger="auto")


def restore(side, number=0):
    return side.hook("SessionStart", source="compact").expect("tests/test_")


# A capturing hook answers with nothing, so it is checked by what the next brief says of its last round.
CAPTURES = {
    "UserPromptSubmit": (thread.prompt, 3, "rounding in report{}."),
    "PreToolUse": (thread.before_tool, 2, ""),
    "PostToolUse": (thread.after_tool, 3, "test_report{}.py"),
    "Stop": (thread.stop, 3, "ledger{}."),
}


def run(bench):
    ours, peer = bench.sides()
    thread.play_to_ours(ours, 100)
    thread.play_to_peer(peer, 20 if bench.quick else 100)
    beside_peer(bench, ours, peer)
    fresh_thread(bench)
    long_thread(bench)
    large_rollout(bench)
    large_payloads(bench, ours)


def hooks():
    for event, (step, target, trace) in CAPTURES.items():
        yield event, partial(send, step), target, trace
    yield "PreCompact", before_compact, 3, ""
    yield "SessionStart, compact", restore, 3, ""


def beside_peer(bench, ours, peer):
    for label, hook, target, trace in hooks():
        bench.race(label, 24, hook, (ours, peer), target)
        restore(ours).expect(trace.format(bench.rounds(24)))
    bench.race("Stop, as `context-mode hook codex stop`", 12, stop_by_command, (ours, peer), 3)
    bench.at_most("brief after a compaction", brief_bytes(ours), 4096, "B", brief_bytes(peer))


def stop_by_command(side, number):
    event, fields = thread.stop(side, number)
    return side.hook(event, side.hook_subcommand(event), **fields)


def brief_bytes(side):
    return len(json.loads(restore(side).text)["hookSpecificOutput"]["additionalContext"].encode())


def fresh_thread(bench):
    def start(side, number):
        side.start_thread()
        return side.hook("SessionStart", source="startup").expect("ctx_")

    bench.race("SessionStart, startup", 24, start, bench.sides(), 3)


def threads(bench, *lengths):
    for events in lengths:
        side = bench.ours()
        thread.play_to_ours(side, events)
        yield side


def no_slower(bench, change, usual, extreme):
    for label, hook, _, trace in hooks():
        bench.scale(f"{label}: {change}", 32, hook, usual, extreme, NOISE)
        restore(extreme).expect(trace.format(bench.rounds(32)))


def long_thread(bench):
    short, long = threads(bench, 100, 10_000)
    for side in short, long:
        shutil.copytree(side.codex_home / "context-mode", side.home / "uncompacted")

    def first_compaction(side, number):
        shutil.rmtree(side.codex_home / "context-mode")
        shutil.copytree(side.home / "uncompacted", side.codex_home / "context-mode")
        return Reply("", before_compact(side, number).ms + restore(side).ms)

    bench.scale(
        "first compaction, both hooks: 100 to 10,000 events", 12, first_compaction, short, long, NOISE
    )
    no_slower(bench, "100 to 10,000 events", short, long)
    bench.at_most("brief after 10,000 events", brief_bytes(long), 4096, "B")
    bench.show("disk after 10,000 events", long.disk_bytes() / MB, "MB")
    journal_search(bench, short, long)


def journal_search(bench, short, long):
    def search(server, number):
        return server.search("ledger100050", source="journal", sort="timeline").expect(
            "float in ledger100050"
        )

    with short.server() as few, long.server() as many:
        first = interleave(1, partial(search, few), partial(search, many), warm_up=False)
        bench.growth("first ctx_search of the journal: 100 to 10,000 events", *first, 100)
        bench.scale("later ones", 12, search, few, many)


def large_rollout(bench):
    size = 50 * MB if bench.quick else 500 * MB
    change = f"a {size // MB} MB rollout"
    usual, large = bench.ours(), bench.ours()
    thread.pad_rollout(large, size)

    def first_hook(side, number):
        shutil.rmtree(side.codex_home / "context-mode", ignore_errors=True)
        return send(thread.prompt, side, number)

    bench.scale(f"first hook of a thread: {change}", 16, first_hook, usual, large, NOISE)
    for side in usual, large:
        thread.play_to_ours(side, 100)
    no_slower(bench, change, usual, large)
    peer = bench.peer()
    thread.pad_rollout(peer, size)
    bench.race(f"Stop beside the peer: {change}", 2, partial(send, thread.stop), (large, peer), 3)


def large_payloads(bench, ours):
    for event, (step, _, trace) in CAPTURES.items():
        label = f"{event}: a payload ten times the usual"
        bench.scale(label, 16, lambda size, number, step=step: send(step, ours, 500 + number, size), 1, 10, 2)
        restore(ours).expect(trace.format(500 + bench.rounds(16)))
