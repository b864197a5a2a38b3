"""The four Sophia hooks as whole processes. The peer's hook for the same event is the yardstick."""

from functools import partial

from routing_prompts import TUNING_PROMPTS, read_prompts
from timing import interleave
from workloads import service_log

RULES = "Amounts are decimals, never floats. Run the linter before each commit, and keep functions short.\n"
CHINESE_RULES = "金额一律用小数表示，不要用浮点数。每次提交前先运行检查，函数保持简短。\n"
PROMPTS = {
    "English": "squash my last three commits and rebase the branch on main",
    "Italian": "fai il rebase del branch su main e unisci gli ultimi tre commit",
    "Chinese": "用 git rebase 把这个分支变基到 main 上",
}


def run(bench):
    ours, peer = bench.sides()
    routes(bench, ours, peer)
    instructions(bench, ours, peer)
    reminders(bench, ours, peer)


def beside(bench, label, our_hook, peer_hook, target):
    bench.ratio(label, *interleave(bench.rounds(20), our_hook, peer_hook), target)


def varied(language):
    """Sentences that need no hint and do not repeat: each new word costs the hook more than a known one."""
    cases = [case for case in read_prompts(TUNING_PROMPTS) if case["lang"] == language and not case["routes"]]
    return "\n".join(case["prompt"] for case in cases).encode()[:10_000].decode(errors="ignore")


def routes(bench, ours, peer):
    command = ours.hook_command("UserPromptSubmit", "sophia")

    def route(prompt, number):
        return ours.hook("UserPromptSubmit", command, prompt=prompt).expect("[git]")

    def store(prompt, number):
        return peer.hook("UserPromptSubmit", prompt=prompt)

    pasted = [f"{PROMPTS['English']}\n\n{service_log(lines)}" for lines in (50, 500)]
    long_prompts = {
        "with 4.5 kB of log": pasted[0],
        "with 10 kB of English": f"{PROMPTS['English']}. {RULES * 100}",
        "with 10 kB of Chinese": f"{PROMPTS['Chinese']}。{CHINESE_RULES * 100}",
        "with 10 kB of varied English": f"{PROMPTS['English']}. {varied('en')}",
        "with 10 kB of varied Chinese": f"{PROMPTS['Chinese']}。{varied('zh')}",
    }
    for kind, prompt in (PROMPTS | long_prompts).items():
        beside(bench, f"routes: {kind}", partial(route, prompt), partial(store, prompt), 3)
    bench.scale("routes: 4.5 to 45 kB of pasted log", 16, route, *pasted, 2)
    prose = [f"{PROMPTS['English']}. {RULES * count}" for count in (10, 100)]
    bench.scale("routes: 1 to 10 kB of prose", 16, route, *prose, 2)


def instructions(bench, ours, peer):
    command = ours.hook_command("SessionStart", "sophia")
    longer = bench.ours()
    for side, lines in (ours, 30), (peer, 30), (longer, 300):
        (side.project / "AGENTS.md").write_text(RULES * lines, encoding="utf-8")

    def load(side, number):
        return side.hook("SessionStart", command, source="startup").expect("AGENTS.md")

    def start(number):
        return peer.hook("SessionStart", source="startup")

    beside(bench, "agents-md", partial(load, ours), start, 2)
    bench.scale("agents-md: 3 to 30 kB", 16, load, ours, longer, 2)


def reminders(bench, ours, peer):
    def sql(size):
        query = "SELECT * FROM orders WHERE " + " OR ".join(f"id = {n}" for n in range(20 * size))
        return "mcp__sql_mcp_server__sql_executor", {"action": "query", "query": query}

    def coldfusion(size):
        expression = " & ".join(f"dateFormat(now() + {n})" for n in range(10 * size))
        return "mcp__cf_mcp_server__cf_bridge", {"action": "evaluate", "expression": expression}

    for group, call in enumerate([sql, coldfusion]):
        reminder(bench, ours, peer, call, ours.hook_command("PreToolUse", "sophia", group))


def reminder(bench, ours, peer, call, command):
    def fields(size):
        tool, arguments = call(size)
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": "call1"}

    def remind(size, number):
        ours.start_thread()
        return ours.hook("PreToolUse", command, **fields(size)).expect("systemMessage")

    beside(bench, call.__name__, partial(remind, 1), lambda _: peer.hook("PreToolUse", **fields(1)), 2)
    bench.scale(f"{call.__name__}: arguments ten times the usual", 16, remind, 1, 10, 2)
