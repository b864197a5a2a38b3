"""The Sophia pack in the real Codex, which is also the oracle for AGENTS.md discovery."""

import json
import re
from pathlib import Path

import pytest
from command_line import copy_checkout
from our_hooks import generated_hooks

from hookrig.harness import Rig
from hookrig.harness.app_server import list_hooks, start_app_server
from hookrig.harness.codex_binary import find_codex

TREE = {"~/AGENTS.md": "global", "AGENTS.md": "root", "src/AGENTS.md": "src", "src/app/AGENTS.md": "app"}
UNTRUSTED = '[projects.{project}]\ntrust_level = "untrusted"\n'
TRUSTED = '[projects.{project}]\ntrust_level = "trusted"\n'
FALLBACK = 'project_doc_fallback_filenames = [" TEAM.md ", "", "CLAUDE.md"]\n'
OTHER_NAMES = {
    "TEAM.md": "team",
    "CLAUDE.md": "hidden",
    "src/CLAUDE.md": "claude",
    "src/app/AGENTS.md": "app",
}
WORKTREE = {"src/.git": "gitdir: ../.git/worktrees/src\n", ".git/worktrees/src/commondir": "../..\n"}

# Files (~ is CODEX_HOME), and the texts of those that count. Codex starts in src/app.
DISCOVERY_CASES = {
    "root down to cwd": (
        TREE | {"../AGENTS.md": "above", "src/app/x/AGENTS.md": "below"},
        "global root src app",
    ),
    "overrides": (
        TREE | {"~/AGENTS.override.md": "mine", "src/AGENTS.override.md": "ours"},
        "mine root ours app",
    ),
    "empty overrides": (
        TREE | {"~/AGENTS.override.md": "\n", "src/AGENTS.override.md": ""},
        "global root app",
    ),
    "a folder of that name": (TREE | {"src/AGENTS.override.md/x": "x"}, "global root src app"),
    "no fallback by default": (OTHER_NAMES, "app"),
    "fallback names": (OTHER_NAMES | {"~/config.toml": FALLBACK, "~/TEAM.md": "no"}, "team claude app"),
    "nested repository": (TREE | {"src/.git/HEAD": "ref: refs/heads/main\n"}, "global src app"),
    "own marker": (
        TREE | {"~/config.toml": 'project_root_markers = [".hg"]', "src/.hg": ""},
        "global src app",
    ),
    "marker not found": (TREE | {"~/config.toml": 'project_root_markers = [".nowhere"]'}, "global app"),
    "no markers": (TREE | {"~/config.toml": "project_root_markers = []"}, "global app"),
    "size limit": (TREE | {"~/config.toml": "project_doc_max_bytes = 7"}, "global root src"),
    "size limit of zero": (TREE | {"~/config.toml": "project_doc_max_bytes = 0"}, "global"),
    "untrusted": (TREE | {"~/config.toml": UNTRUSTED}, "global"),
    "untrusted cwd": (TREE | {"~/config.toml": TRUSTED + UNTRUSTED.replace("project}", "cwd}")}, "global"),
    "trusted cwd": (
        TREE | {"~/config.toml": UNTRUSTED + TRUSTED.replace("project}", "cwd}")},
        "global root src app",
    ),
    "untrusted parent": (
        TREE | {"~/config.toml": UNTRUSTED.replace("project}", "parent}")},
        "global root src app",
    ),
    "trusted project's config": (
        OTHER_NAMES | {"~/config.toml": TRUSTED, ".codex/config.toml": FALLBACK},
        "team claude app",
    ),
    "unknown project's config": (OTHER_NAMES | {".codex/config.toml": FALLBACK}, "app"),
    "a project cannot set markers": (
        TREE | {"~/config.toml": TRUSTED, ".codex/config.toml": "project_root_markers = []"},
        "global root src app",
    ),
    "TOML 1.1": (
        TREE | {"~/config.toml": '\ufeffprojects = {{\n {project} = {{ trust_level = "untrusted", }},\n}}\n'},
        "global",
    ),
}


def write_files(sandbox, files):
    folders = {"project": sandbox.project, "cwd": sandbox.cwd, "parent": sandbox.project.parent}
    for name, text in files.items():
        path = sandbox.codex_home / name[2:] if name.startswith("~/") else sandbox.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            text.format(**{key: json.dumps(str(path)) for key, path in folders.items()}).encode()
        )


def sources_in_codex(hookrig):
    sandbox = hookrig.sandbox
    with start_app_server(find_codex(hookrig.codex), sandbox.env, sandbox.cwd) as server:
        started = server.request("thread/start", {"cwd": str(sandbox.cwd), "ephemeral": True})
    return [Path(source) for source in started["instructionSources"]]


def assert_same_discovery(hookrig, expected):
    with Rig(hookrig.sandbox) as replay:
        context = replay.load(generated_hooks()).send("session-start-startup").context
    sections = re.findall(r"^## (.+)\n(.+)", context, re.MULTILINE)
    assert [Path(path) for path, _ in sections] == sources_in_codex(hookrig)
    assert [text for _, text in sections] == expected.split()


@pytest.mark.hookrig(layouts=["subfolder"], engine="codex")
@pytest.mark.parametrize("case", DISCOVERY_CASES)
def test_discovery_agrees_with_codex(hookrig, case):
    files, expected = DISCOVERY_CASES[case]
    write_files(hookrig.sandbox, files)
    assert_same_discovery(hookrig, expected)


@pytest.mark.hookrig(layouts=["subfolder"], engine="codex")
def test_a_worktree_has_the_trust_of_its_repository(hookrig):
    back_link = {".git/worktrees/src/gitdir": f"{hookrig.sandbox.project / 'src' / '.git'}\n"}
    write_files(hookrig.sandbox, TREE | WORKTREE | back_link | {"~/config.toml": UNTRUSTED})
    assert_same_discovery(hookrig, "global")


@pytest.mark.hookrig(layouts=["spaces"], engine="codex")
def test_the_model_receives_instructions_a_hint_and_a_reminder(hookrig, tmp_path_factory):
    sandbox = hookrig.sandbox
    (sandbox.project / "AGENTS.md").write_bytes("Gli importi sono in centesimi: 分。".encode())
    hookrig.load(generated_hooks(root=copy_checkout(tmp_path_factory.mktemp("checkout") / "my hooks")))
    with start_app_server(find_codex(hookrig.codex), sandbox.env, sandbox.cwd) as server:
        listing = list_hooks(server, sandbox.cwd)
    assert (len(listing["hooks"]), listing["warnings"], listing["errors"]) == (4, [], [])

    started = hookrig.prompt("Quanti ordini abbiamo ricevuto ieri?")
    # Codex sends AGENTS.md by itself too, so look for the heading that only the hook writes.
    assert started.model_received(f"## {sandbox.project / 'AGENTS.md'}\nGli importi sono in centesimi: 分。")
    assert started.model_received("[sql] Read the schema first")

    called = hookrig.mcp("sql-mcp-server", "sql_executor", {"action": "query", "query": "DELETE FROM orders"})
    assert called.model_received("[sql] This call seems to write (DELETE).")
    assert called.warnings == called.context
    assert "ok" in called.tool_output
