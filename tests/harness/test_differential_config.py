"""Our reader of hook files against `hooks/list` of the real Codex."""

import json
import shlex
import subprocess
import sys
import threading

import pytest
from config_cases import config_cases
from lost_reports import until_reported

from hookrig.generator.hookfile import read_hook_file
from hookrig.generator.trust import trust_key
from hookrig.harness.app_server import list_hooks, start_app_server
from hookrig.harness.codex_binary import codex_version, find_codex
from hookrig.harness.plugin_layout import plugin_variables, read_plugin, with_plugin_variables
from hookrig.harness.rig import Rig
from hookrig.harness.sandbox import create_sandbox

CASES = config_cases()


@pytest.fixture(scope="module")
def binary(pytestconfig):
    return find_codex(pytestconfig.getoption("--hookrig-codex"))


@pytest.fixture(scope="module")
def host(binary, tmp_path_factory):
    """One server for every case: it reads a project's files afresh for each request."""
    sandbox = create_sandbox(tmp_path_factory.mktemp("host"))
    (sandbox.project / ".codex").mkdir()
    trust = f'[projects.{json.dumps(str(sandbox.project))}]\ntrust_level = "trusted"\n'
    (sandbox.codex_home / "config.toml").write_text(trust, encoding="utf-8")
    with start_app_server(binary, sandbox.env, sandbox.home) as server:
        yield server, sandbox.project


def as_codex_lists(handler):
    return {
        "key": trust_key(handler),
        "command": handler.command or None,
        "server": handler.server or None,
        "tool": handler.tool or None,
        "matcher": handler.matcher,
        "timeoutSec": handler.timeout,
        "statusMessage": handler.status_message,
        "async": handler.is_async if handler.type == "command" else None,
        "additionalContextLimit": handler.context_limit,
    }


def disagreement(path, listing, version):
    ours = read_hook_file(path, version)
    expected = list(map(as_codex_lists, ours.handlers))
    fields = expected[0] if expected else ["key"]
    listed = [{name: hook.get(name) for name in fields} for hook in listing["hooks"]]
    dropped = bool(listing["errors"]) or any(text.startswith("failed to") for text in listing["warnings"])
    # Whatever Codex complains of, we must explain.
    unexplained = listing["warnings"] and not ours.problems
    if (expected, ours.dropped) == (listed, dropped) and not unexplained:
        return None
    said = [*listing["warnings"], *listing["errors"]]
    return f"{path.read_bytes()[:400]}\n  ours: {expected} {ours.problems}\n  Codex: {listed} {said}"


@pytest.mark.parametrize("kind", CASES)
def test_we_load_what_codex_loads(kind, host, binary):
    server, project = host
    name, contents = CASES[kind]
    path = project / ".codex" / name
    disagreements, loaded = [], 0
    try:
        for content in contents:
            path.write_bytes(content)
            listing = list_hooks(server, project)
            loaded += bool(listing["hooks"])
            disagreements += filter(None, [disagreement(path, listing, codex_version(binary))])
    finally:
        path.unlink()
    assert not disagreements, f"{len(disagreements)} of {len(contents)} differ:\n" + "\n".join(disagreements)
    assert loaded >= 10


SELECTING = [
    *(
        "",
        "*",
        "Bash",
        "bash",
        "Bas",
        "^Bas",
        "Bash|",
        "|",
        "Bash ",
        "(?i)BASH",
        "shell",
        "exec_command",
        "h$",
    ),
    *(
        "Edit",
        "Write",
        "^Edit$",
        "dit.*",
        "MultiEdit",
        "apply_patch",
        "Edit|Write|apply_patch",
        "patch",
        r"\w",
    ),
    *(
        "mcp__my_db",
        "mcp__my_db__",
        "mcp__my_db__*",
        "mcp__my-db__.*",
        "mcp__my_db__run_sql",
        "run-sql",
        "mcp.*",
    ),
    *("Agent", "^Agent$", "Task", "spawn_agent", "startup", "start", "^start", "auto", "default", "other"),
]


def test_matchers_select_what_they_select_in_codex(binary, tmp_path):
    events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PreCompact", "SubagentStart", "SessionEnd"]
    groups = [
        {"matcher": matcher, "hooks": [{"type": "command", "command": f"exit 0 # {matcher}", "timeout": 3}]}
        for matcher in SELECTING
    ]
    selected = {}
    for engine in ("replay", "codex"):
        sandbox = create_sandbox(tmp_path / engine)
        with Rig(sandbox, engine, codex=binary, codex_version=codex_version(binary)) as rig:
            rig.load({"hooks": dict.fromkeys(events, groups)})
            steps = [
                rig.prompt("hello"),
                rig.shell("echo hi"),
                rig.patch("*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"),
                rig.mcp("my-db", "run-sql"),
                rig.compact(),
                rig.subagent("look around"),
            ]
            rig.stop()
            steps.append(until_reported(rig.end))
        selected[engine] = [sorted((run.event, run.command) for run in step.runs) for step in steps]
    assert selected["replay"] == selected["codex"]
    assert ("PreToolUse", "exit 0 # ^Edit$") in selected["codex"][2]
    assert ("PreToolUse", "exit 0 # Agent") in selected["codex"][5]


def starting(command):
    return {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}}


MANIFEST = ".codex-plugin/plugin.json"
MANIFEST_ENTRIES = [
    *("./a.json", "a.json", "./none.json", "./hooks", "./", "./../local/a.json", "", 5, None, [], {}),
    *(
        ["./a.json", "./b.json"],
        ["./a.json", "./a.json"],
        ["a.json", "./b.json"],
        ["./a.json", starting("2")],
    ),
    *(starting("inline"), starting("bare")["hooks"], [starting("1"), starting("2")], {"hooks": {"Stop": 1}}),
]
PLUGINS = [
    {MANIFEST: {}},
    {MANIFEST: {}, "hooks/hooks.json": {"$schema": "x", **starting("x")}},
    {MANIFEST: "{"},
    {MANIFEST: "\ufeff{}"},
    {".claude-plugin/plugin.json": {"hooks": "./a.json"}},
    {".cursor-plugin/plugin.json": {"hooks": "./a.json"}},
    {MANIFEST: {}, ".claude-plugin/plugin.json": {"hooks": "./a.json"}},
    *({MANIFEST: {"hooks": entry}} for entry in MANIFEST_ENTRIES),
]


@pytest.fixture
def offline_binary(binary, tmp_path):
    """With plugins on, Codex calls its marketplaces, so it gets a network namespace with no way out."""
    if (
        sys.platform != "linux"
        or subprocess.run("unshare -rn true", shell=True, capture_output=True).returncode
    ):
        pytest.skip("needs `unshare -rn` to keep Codex offline")
    wrapper = tmp_path / "offline-codex"
    wrapper.write_text(f'#!/bin/sh\nexec unshare -rn {shlex.quote(str(binary))} "$@"\n', encoding="utf-8")
    wrapper.chmod(0o755)
    return wrapper


def install_plugin(home, name, files):
    """Returns the plugin's root and the variables that we expect its hooks to get."""
    root = home / "plugins" / "cache" / "market" / name / "local"
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    with (home / "config.toml").open("a", encoding="utf-8") as config:
        config.write(f'[plugins."{name}@market"]\nenabled = true\n')
    return root, plugin_variables(root, home / "plugins" / "data" / f"{name}-market")


def test_we_find_a_plugins_hooks_where_codex_does(binary, offline_binary, tmp_path):
    sandbox = create_sandbox(tmp_path / "box", "spaces")
    command = "x '${PLUGIN_ROOT}' $PLUGIN_ROOT ${PLUGIN_DATA} ${CLAUDE_PLUGIN_ROOT} ${PLUGIN_ROOT:-a} ${HOME}"
    usual = {"hooks/hooks.json": starting(command), "a.json": starting("a"), "b.json": starting("b")}
    ours = {}
    for number, files in enumerate(PLUGINS):
        root, variables = install_plugin(sandbox.codex_home, f"p{number}", usual | files)
        handlers = [handler for file in read_plugin(root, codex_version(binary)) for handler in file.handlers]
        ours[f"p{number}@market"] = [
            with_plugin_variables(handler, variables).command for handler in handlers
        ]
    with start_app_server(offline_binary, sandbox.env, sandbox.home, {"features.plugins": True}) as server:
        hooks = list_hooks(server, sandbox.project)["hooks"]
    assert ours == {name: [hook["command"] for hook in hooks if hook["pluginId"] == name] for name in ours}
    assert len(hooks) > 15


def test_a_plugins_hooks_get_the_variables_that_we_expect(offline_binary, tmp_path):
    sandbox = create_sandbox(tmp_path / "box", "spaces")
    files = {MANIFEST: {}, "hooks/hooks.json": starting("env > seen.txt")}
    _, variables = install_plugin(sandbox.codex_home, "demo", files)
    # The hook runs before the first request, so no model has to answer.
    provider = {"name": "none", "base_url": "http://127.0.0.1:9/v1"}
    settings = {"features.plugins": True, "model_provider": "none", "model_providers.none": provider}
    completed = threading.Event()

    def watch(message):
        if message and message.get("method") == "hook/completed":
            completed.set()

    with start_app_server(offline_binary, sandbox.env, sandbox.home, settings, watch) as server:
        options = {"cwd": str(sandbox.project), "config": {"bypass_hook_trust": True}}
        thread = server.request("thread/start", options)["thread"]["id"]
        server.request("turn/start", {"threadId": thread, "input": [{"type": "text", "text": "hi"}]})
        assert completed.wait(60)
    lines = (sandbox.project / "seen.txt").read_text(encoding="utf-8").splitlines()
    seen = dict(line.split("=", 1) for line in lines if "PLUGIN" in line.split("=")[0])
    assert seen == variables
