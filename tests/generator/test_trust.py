import json
import os

import pytest
from user_homes import chosen_codex, codex_listing, command

from hookrig.generator.codex_config import find_home
from hookrig.generator.events import EVENTS
from hookrig.generator.hookfile import read_hook_file
from hookrig.generator.trust import trust_hash, trust_key
from hookrig.harness.codex_binary import codex_version
from hookrig.harness.sandbox import create_sandbox

HANDLERS = [
    command("plain"),
    command('è 用户 😀 "\\ \t\x01\x7f\u2028', timeout=7, statusMessage="Checking…"),
    command("zero", timeout=0, statusMessage=""),
    command("posix", commandWindows="windows", unknown=1),
    command("background", **{"async": True}),
    *(command("limit", additionalContextLimit=limit) for limit in (0, 2500, 9)),
    *(command("policy", onFailure=policy) for policy in ("block", "continue")),
    {"type": "mcp_tool", "server": "s", "tool": "t"},
    {"type": "mcp_tool", "server": "s", "tool": "t", "timeout": 5, "input": {"b": ["${x}", True], "a": {}}},
]


# On Windows, Codex asks the system for the default home, which would be the real one.
@pytest.mark.parametrize("variable", ["CODEX_HOME", "default"][: 1 if os.name == "nt" else 2])
def test_keys_and_hashes_equal_those_of_the_real_codex(tmp_path, pytestconfig, monkeypatch, variable):
    sandbox, codex = create_sandbox(tmp_path, "symlink"), chosen_codex(pytestconfig)
    monkeypatch.delenv("CODEX_HOME", raising=False)
    for name in {"HOME", "USERPROFILE", variable} & sandbox.env.keys():
        monkeypatch.setenv(name, sandbox.env[name])
    if variable == "default":
        del sandbox.env["CODEX_HOME"]
    groups = [{"hooks": HANDLERS}, *({"matcher": text, "hooks": HANDLERS[:1]} for text in ("", "*", "a|è"))]
    (sandbox.codex_home / "hooks.json").write_text(json.dumps({"hooks": dict.fromkeys(EVENTS, groups)}))

    (folder,) = find_home().spellings
    handlers = read_hook_file(folder / "hooks.json", codex_version(codex)).handlers

    theirs = {hook["key"]: hook["currentHash"] for hook in codex_listing(codex, sandbox)}
    assert len(theirs) > 100
    assert {trust_key(handler): trust_hash(handler) for handler in handlers} == theirs
