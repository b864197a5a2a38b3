import json
import subprocess

import pytest
import tomlkit
from our_hooks import HOOKRIG

from hookrig.harness import Rig, create_sandbox
from hookrig.harness.app_server import OFFLINE
from hookrig.harness.codex_binary import find_codex
from hookrig.harness.codex_confinement import confining_settings
from hookrig.harness.model_server import ModelServer, assistant_message

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def user(tmp_path):
    """A home whose Codex talks to a model that says one thing, and has one hook that nobody trusted."""
    sandbox = create_sandbox(tmp_path / "user", "spaces")
    model = ModelServer(lambda request: request.answer(assistant_message(f"See {sandbox.home}/notes.")), None)
    config = {"projects": {str(sandbox.project): {"trust_level": "trusted"}}}
    for dotted, value in (OFFLINE | confining_settings(model.url, code_mode=False)).items():
        *tables, key = dotted.split(".")
        (config.setdefault(tables[0], {}) if tables else config)[key] = value
    (sandbox.codex_home / "config.toml").write_text(tomlkit.dumps(config), encoding="utf-8")
    untrusted = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo ran > untrusted"}]}]}}
    (sandbox.codex_home / "hooks.json").write_text(json.dumps(untrusted))
    yield sandbox
    model.close()


def record(sandbox, *arguments):
    argv = [HOOKRIG, "record", "--codex", find_codex(), "--", *arguments]
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8"}
    return subprocess.run(argv, env=sandbox.env, cwd=sandbox.cwd, timeout=120, **streams)


@pytest.mark.parametrize("options", [[], ["-c", "model_verbosity='low'"], ["-cmodel_verbosity='low'"]])
def test_a_run_is_saved_scrubbed_and_the_configuration_stays(user, tmp_path, options):
    settings = [user.codex_home / name for name in ("config.toml", "hooks.json")]
    before = [path.read_bytes() for path in settings]

    done = record(user, "exec", *options, f"Push {user.project}/app with {TOKEN}")

    assert done.returncode == 0, done.stderr
    saved = {path.stem: path.read_text(encoding="utf-8") for path in (user.cwd / "hook-payloads").iterdir()}
    assert {"session-start-startup", "user-prompt-submit", "stop", "session-end"} <= saved.keys()
    assert not [name for name, text in saved.items() if TOKEN in text or tmp_path.name in text]
    assert json.loads(saved["stop"])["last_assistant_message"] == "See <home>/notes."
    assert [path.read_bytes() for path in settings] == before
    assert not (user.cwd / "untrusted").exists()

    hooks = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "exit 0"}]}]}}
    with Rig(create_sandbox(tmp_path / "replay")).load(hooks) as rig:
        [run] = rig.send(user.cwd / "hook-payloads" / "user-prompt-submit.json").runs
    assert run.payload["prompt"].startswith(f"Push {rig.sandbox.project}/app with ")


def test_a_second_run_overwrites_nothing(user):
    record(user, "exec", "first")
    record(user, "exec", "second")
    files = (user.cwd / "hook-payloads").glob("user-prompt-submit*.json")
    assert sorted(json.loads(path.read_bytes())["prompt"] for path in files) == ["first", "second"]


def test_a_run_with_no_prompt_says_so(user):
    done = record(user, "--version")
    assert done.returncode == 1
    assert "sent no payload" in done.stderr
