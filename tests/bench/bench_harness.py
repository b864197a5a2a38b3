"""What the two engines add to a test."""

import json
from types import SimpleNamespace

from timing import Reply, interleave, run_process, timed

from hookrig.harness import Rig, create_sandbox

EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop"]
PATCH = "*** Begin Patch\n*** Add File: notes.txt\n+hello\n*** End Patch"
COMMAND = """cat >/dev/null; echo '{"systemMessage": "seen"}'"""
HOOKS = {"hooks": {event: [{"hooks": [{"type": "command", "command": COMMAND}]}] for event in EVENTS}}


def run(bench):
    for files in 0, 100, 1000:
        replay_overhead(bench, files)
    for engine in "replay", "codex":
        label = f"{engine} engine: prompt, shell, patch, MCP, compact, stop"
        [ms] = interleave(bench.rounds(8), lambda _, engine=engine: scenario(bench.folder(), engine))
        bench.at_most(label, ms, 1000, "ms")


def replay_overhead(bench, files):
    """A whole step, less the same command launched bare through the same shell with the same payload."""
    sandbox = create_sandbox(bench.folder())
    for number in range(files):
        (sandbox.project / f"module{number}.py").touch()
    with Rig(sandbox).load({"hooks": {"UserPromptSubmit": HOOKS["hooks"]["UserPromptSubmit"]}}) as rig:
        payload = json.dumps(rig.prompt("hello").runs[0].payload).encode()
        argv = rig.argv(SimpleNamespace(command=COMMAND))

        def replayed(number):
            # Otherwise the prompt would first take this step itself.
            rig.stop()
            result, ms = timed(rig.prompt, "hello")
            return Reply(str(result.warnings), ms).expect("seen")

        def bare(number):
            return run_process(argv, sandbox.env, sandbox.cwd, payload).expect("seen")

        with_replay, alone = interleave(bench.rounds(200), replayed, bare)
    bench.at_most(f"replay adds to a hook, with {files:,} files in the project", with_replay - alone, 2, "ms")


def scenario(folder, engine):
    """From an empty folder to the engine's end, as in a test."""

    def play():
        with Rig(create_sandbox(folder), engine).load(HOOKS) as rig:
            rig.prompt("hello")
            rig.shell("echo hi", output="hi\n")
            rig.patch(PATCH)
            rig.mcp("demo", "lookup")
            rig.compact()
            rig.stop()
            return " ".join(f"{run.event}:{run.status}" for run in rig.history)

    return Reply(*timed(play)).expect(*(f"{event}:completed" for event in EVENTS)).reject("failed")
