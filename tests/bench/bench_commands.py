"""Every command and the small tools, on usual input and on ten times as much. `check` has its own file."""

import json
import shutil

from timing import interleave
from workloads import documentation, service_log

FACT = "The okapi lives in the Ituri forest.\n\n"


def run(bench):
    hookrig_commands(bench)
    context_commands(bench)
    housekeeping(bench)


def home_with_hooks(bench, count):
    side = bench.ours()
    handlers = [{"type": "command", "command": f"echo note{n}", "timeout": 5} for n in range(count)]
    document = {"hooks": {"UserPromptSubmit": [{"hooks": [handler]} for handler in handlers]}}
    (side.codex_home / "hooks.json").write_text(json.dumps(document, indent=2), encoding="utf-8")
    tables = (f'[projects."/srv/app{n}"]\ntrust_level = "trusted"\n' for n in range(count * 4))
    (side.codex_home / "config.toml").write_text("\n".join(tables), encoding="utf-8")
    return side


def install(side, number):
    side.hookrig("uninstall")
    return side.hookrig("install", "--pack=sophia", "--pack=context", "--trust").expect("Changed")


def uninstall(side, number):
    side.hookrig("install", "--pack=sophia", "--pack=context", "--trust")
    return side.hookrig("uninstall").expect("Changed")


def doctor(side, number):
    # Its finding is that the user's own hooks are not trusted yet.
    return side.hookrig("doctor", status=1).expect("sophia pack", "context pack", "untrusted")


def lint(side, number):
    return side.hookrig("lint", side.codex_home, "--json").expect('"findings"').reject('"severity": "error"')


def explain(side, number):
    return side.hookrig("run", side.codex_home / "hooks.json", "--payload=user-prompt-submit").expect("note4")


def hookrig_commands(bench):
    usual, large = home_with_hooks(bench, 5), home_with_hooks(bench, 50)

    def generate(number):
        reply = usual.hookrig("generate", "--force-output", "--output=generated.json")
        usual.run("cat", "generated.json").expect("sophia-mcp-hooks")
        return reply

    def route(lines, number):
        return usual.hookrig("route", f"squash my last three commits\n{service_log(lines)}").expect("git")

    alone = {"--version": lambda _: usual.hookrig("--version").expect("hookrig "), "generate": generate}
    alone["--help"] = lambda _: usual.hookrig("--help").expect("check", "uninstall")
    for name, ms in zip(alone, interleave(bench.rounds(4), *alone.values()), strict=True):
        bench.at_most(f"hookrig {name}", ms, 500, "ms")
    for name, command in ("lint", lint), ("run", explain), ("uninstall", uninstall), ("install", install):
        bench.scale(f"hookrig {name}: 5 to 50 hooks", 3, command, usual, large)
    bench.scale("hookrig doctor: 5 to 50 hooks", 3, doctor, usual, large)
    bench.scale("hookrig route: 4.5 to 45 kB", 3, route, 50, 500)


def with_manual(side, size):
    (side.project / "manual.txt").write_text(FACT + documentation(size), encoding="utf-8")
    return side


def index(side, number):
    shutil.rmtree(side.codex_home / "context-mode", ignore_errors=True)
    return side.command("index", "manual.txt", "--project", side.project).expect("ndexed")


def search(side, number):
    return side.command("search", "okapi", "--project", side.project).expect("Ituri")


def context_commands(bench):
    usual, peer = (with_manual(side, 300_000) for side in bench.sides())
    large = with_manual(bench.ours(), 3_000_000)

    def purge(side, number):
        index(side, number)
        reply = side.command("purge", "--yes")
        side.run("sh", "-c", '! grep -rq Ituri "$CODEX_HOME/context-mode"')
        return reply

    bench.race("context-mode index: 0.3 MB", 4, index, (usual, peer), 2)
    bench.race("context-mode search: 0.3 MB", 8, search, (usual, peer), 2)
    commands = {
        "index": index,
        "search": search,
        "stats": lambda side, _: side.command("stats").expect("1 source"),
        "doctor": lambda side, _: side.command("doctor").expect("FTS5"),
        "purge": purge,
    }
    for name, command in commands.items():
        bench.scale(f"context-mode {name}: 0.3 to 3 MB", 3, command, usual, large)


def fill(server):
    server.call("ctx_index", path="manual.txt")


def housekeeping(bench):
    usual, large = (with_manual(bench.ours(), size) for size in (300_000, 3_000_000))

    def purge(server, number):
        fill(server)
        reply = server.call("ctx_purge", confirm=True, scope="project")
        server.search("okapi", may_fail=True).reject("Ituri")
        return reply

    tools = {
        "ctx_search": lambda server, _: server.search("okapi").expect("Ituri"),
        "ctx_read": lambda server, _: server.call("ctx_read", source="manual.txt", end=20).expect("Ituri"),
        "ctx_stats": lambda server, _: server.call("ctx_stats").expect("1 source"),
        "ctx_doctor": lambda server, _: server.call("ctx_doctor").expect("FTS5"),
        "ctx_purge": purge,
    }
    with usual.server() as small_server, large.server() as large_server:
        fill(small_server)
        fill(large_server)
        for name, tool in tools.items():
            bench.scale(f"{name}: an index of 0.3 to 3 MB", 4, tool, small_server, large_server)
