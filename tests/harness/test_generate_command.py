import json
import os
import shutil

import pytest
from command_line import copy_checkout, hookrig_json, make_environment, run_hookrig
from shells import POSIX_SHELLS, POWERSHELLS, run_in_shell

from hookrig.harness.sandbox import METACHARACTERS, create_sandbox

DEFAULT_OUTPUT = "codex-hooks.generated.json"
AWKWARD = f"dell’utente 用户 [1] `{METACHARACTERS}"


@pytest.fixture
def sandbox(tmp_path):
    return create_sandbox(tmp_path, "spaces")


def read(path):
    return json.loads(path.read_bytes())


def test_by_default_the_sophia_pack_goes_into_the_current_folder_and_nowhere_else(sandbox):
    before = sandbox.file_states()
    run_hookrig(sandbox, "generate")
    assert sandbox.written_since(before) == [sandbox.cwd / DEFAULT_OUTPUT]
    events = read(sandbox.cwd / DEFAULT_OUTPUT)["hooks"]
    assert list(events) == ["SessionStart", "UserPromptSubmit", "PreToolUse"]
    for handler in (group["hooks"][0] for groups in events.values() for group in groups):
        assert "--managed-by sophia-mcp-hooks" in handler["command"]
        assert "--managed-by sophia-mcp-hooks" in handler["commandWindows"]
        assert '"' not in handler["commandWindows"]
        assert handler["timeout"] > 0


def test_a_relative_root_gives_absolute_commands_and_holds_the_output(sandbox):
    root = copy_checkout(sandbox.cwd / "checkout")
    run_hookrig(sandbox, "generate", "--root", "checkout", "--fragment")
    command = read(root / DEFAULT_OUTPUT)["SessionStart"][0]["hooks"][0]["command"]
    assert str(root / "hooks" / "launch.py") in command


def test_a_root_without_the_launcher_is_refused(sandbox):
    assert "launch.py does not exist" in hookrig_json(sandbox, "generate", "--root", ".", status=1)["error"]


def test_an_existing_output_is_replaced_only_when_forced(sandbox):
    output = sandbox.cwd / "new" / "folder" / "out.json"
    run_hookrig(sandbox, "generate", "--output", output)
    again = ["generate", "--output", output, "--pack", "context"]
    assert "--force-output" in run_hookrig(sandbox, *again, status=1).stderr
    assert "Stop" not in read(output)["hooks"]
    run_hookrig(sandbox, *again, "--force-output")
    assert "Stop" in read(output)["hooks"]


@pytest.mark.parametrize("name", ["hooks.json", "config.toml"])
def test_the_users_files_are_never_the_output(sandbox, name):
    (sandbox.codex_home / name).write_text("mine")
    run_hookrig(sandbox, "generate", "--output", sandbox.codex_home / name, "--force-output", status=1)
    assert (sandbox.codex_home / name).read_text() == "mine"


def test_without_takes_a_hook_or_an_event(sandbox):
    events = hookrig_json(sandbox, "generate", "--without", "sql", "--without", "SessionStart")["hooks"]
    assert {event: len(groups) for event, groups in events.items()} == {
        "UserPromptSubmit": 1,
        "PreToolUse": 1,
    }
    assert "coldfusion" in run_hookrig(sandbox, "generate", "--without", "nonsense", status=2).stderr


@pytest.mark.parametrize(
    ("config", "warning"),
    [
        (None, None),
        (b"[features]\nhooks = true\ncodex_hooks = false\n", None),
        (b"\xef\xbb\xbf[features]\r\nhooks = false\r\n", "`hooks = false`"),
        (b"features = {\n  codex_hooks = false,\n}\n", "`codex_hooks = false`"),
        (b'features.hooks = "no"\n', "Cannot tell"),
        (b"[features\n", "Cannot tell"),
    ],
)
def test_check_config_only_warns(sandbox, config, warning):
    other_home = sandbox.root / "other"
    (other_home / ".codex").mkdir(parents=True)
    if config:
        (other_home / ".codex" / "config.toml").write_bytes(config)
    before = sandbox.file_states()
    warnings = hookrig_json(sandbox, "generate", "--check-config", "--home", other_home)["warnings"]
    assert [warning in text for text in warnings] == ([True] if warning else [])
    assert sandbox.written_since(before) == []


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A handler whose interpreter and checkout are in a folder with a hostile name."""
    sandbox = create_sandbox(tmp_path_factory.mktemp("awkward"), "legacy-locale")
    root = copy_checkout(sandbox.root / AWKWARD)
    python = make_environment(root / "venv")
    events = hookrig_json(sandbox, "generate", "--root", root, python=python)["hooks"]
    return sandbox, root, events["UserPromptSubmit"][0]["hooks"][0]


def answer(shell, sandbox, handler):
    command = handler["command" if shell in POSIX_SHELLS else "commandWindows"]
    payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(sandbox.cwd), "prompt": "用 SQL 查询数据库"}
    done = run_in_shell(shell, command, sandbox, json.dumps(payload, ensure_ascii=False).encode())
    assert done.returncode == 0
    return json.loads(done.stdout)


@pytest.mark.parametrize("shell", POSIX_SHELLS + POWERSHELLS)
def test_the_command_runs_in_each_shell(awkward, shell):
    sandbox, _, handler = awkward
    assert "[sql]" in answer(shell, sandbox, handler)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("shell", POSIX_SHELLS + POWERSHELLS)
@pytest.mark.parametrize("missing", ["hooks", "venv", os.path.join("hooks", "run.py")])
def test_a_missing_piece_gives_a_notice_and_never_blocks(awkward, shell, missing):
    sandbox, root, handler = awkward
    shutil.move(root / missing, root / "moved")
    try:
        reply = answer(shell, sandbox, handler)
    finally:
        shutil.move(root / "moved", root / missing)
    assert reply == {"systemMessage": "hookrig: the routes hook could not start. Run: hookrig doctor"}
