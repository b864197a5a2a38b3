import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tomli
from command_line import CHECKOUT, copy_checkout, hookrig_json, lasting_python, make_environment, run_hookrig
from user_homes import (
    NODE_CONTEXT,
    NODE_SOPHIA,
    chosen_codex,
    codex_listing,
    group,
    read_hooks,
    review_in_codex,
    write_hooks,
)

from hookrig.harness import Rig, create_sandbox

BOTH = ("--pack", "sophia", "--pack", "context")
HOOKS = (
    b'{\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n'
    b'\t\t\t{"hooks": [{"type": "command", "command": "mine"}]}\r\n\t\t]\r\n\t}\r\n}'
)
CONFIG = b'\xef\xbb\xbf# mine\r\nmodel = "x"  # why'
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and permissions")


@pytest.fixture
def sandbox(tmp_path):
    return create_sandbox(tmp_path, "metacharacters")


def install(sandbox, *arguments, root=CHECKOUT, run=hookrig_json, **options):
    return run(sandbox, "install", "--root", root, *arguments, **{"python": lasting_python()} | options)


def save(sandbox, hooks=HOOKS, config=CONFIG):
    (sandbox.codex_home / "hooks.json").write_bytes(hooks)
    (sandbox.codex_home / "config.toml").write_bytes(config)


def contents(folder):
    return (folder / "hooks.json").read_bytes(), (folder / "config.toml").read_bytes()


def test_install_says_what_it_did_backs_up_and_uninstall_restores(sandbox):
    save(sandbox)
    outcome = install(sandbox, *BOTH)
    assert "hooks.json: added the sophia pack's sql hook (PreToolUse)" in outcome["changes"]
    assert "/hooks" in outcome["notes"][0]
    assert contents(Path(outcome["backup"])) == (HOOKS, CONFIG)
    hooks, config = contents(sandbox.codex_home)
    assert b'"mine"}]},\r\n\t\t\t{\r\n\t\t\t\t"hooks": [\r\n' in hooks
    assert config.startswith(CONFIG)
    assert tomli.loads(config.decode("utf-8-sig"))["mcp_servers"]["context-mode"] == {
        "command": str(lasting_python()),
        "args": ["-I", "-m", "hookrig.context"],
        "env_vars": ["CODEX_HOME", "CONTEXT_MODE_DIR"],
    }

    before = sandbox.file_states()
    assert "Nothing to change" in install(sandbox, *BOTH, run=run_hookrig).stdout
    assert sandbox.written_since(before) == []

    data = sandbox.codex_home / "context-mode" / "kept"
    data.mkdir(parents=True)
    assert "context-mode purge" in run_hookrig(sandbox, "uninstall").stdout
    assert contents(sandbox.codex_home) == (HOOKS, CONFIG)
    assert data.exists()
    assert not list(sandbox.root.rglob("AGENTS*"))


def test_home_overrides_codex_home_and_new_files_go_again(sandbox):
    other = sandbox.root / "new home"
    install(sandbox, *BOTH, "--trust", "--home", other)
    assert not list(sandbox.codex_home.iterdir())
    assert read_hooks(other / ".codex")
    (other / ".codex" / "context-mode").mkdir()
    assert f"set CODEX_HOME to {other}" in run_hookrig(sandbox, "uninstall", "--home", other).stdout
    assert {path.name for path in (other / ".codex").iterdir()} == {"hookrig", "context-mode"}


def test_a_dry_run_shows_the_diff_and_writes_nothing(sandbox):
    save(sandbox)
    before = sandbox.file_states()
    assert "\n+[mcp_servers.context-mode]\n" in install(sandbox, *BOTH, "--dry-run", run=run_hookrig).stdout
    assert hookrig_json(sandbox, "uninstall")["changed"] is False
    assert sandbox.written_since(before) == []


def test_a_diff_does_not_show_the_secrets_next_to_our_lines(sandbox):
    save(sandbox, config=b'[mcp_servers.mine]\ncommand = "x"\nenv.TOKEN = "s3cret"\n')
    for arguments in (["--dry-run"], ["--json"]):
        assert "s3cret" not in install(sandbox, *BOTH, *arguments, run=run_hookrig).stdout
    assert "s3cret" not in run_hookrig(sandbox, "uninstall", "--json").stdout


def test_a_codex_home_is_not_taken_for_the_folder_that_holds_one(sandbox):
    done = install(sandbox, "--home", sandbox.codex_home, run=run_hookrig, status=2)
    assert "CODEX_HOME" in done.stderr
    assert not list(sandbox.codex_home.iterdir())


def test_hooks_in_config_toml_get_a_warning_as_in_codex(sandbox):
    save(sandbox, config=b"[[hooks.Stop]]\nhooks = [{type = 'command', command = 'mine'}]")
    assert "warning: " in install(sandbox, run=run_hookrig).stderr


def test_uninstall_names_the_settings_that_go_with_the_server(sandbox):
    install(sandbox, "--pack", "context")
    with (sandbox.codex_home / "config.toml").open("a") as config:
        config.write("tool_timeout_sec = 600\n")
    outcome = hookrig_json(sandbox, "uninstall")
    assert outcome["changes"][-1].endswith("with your tool_timeout_sec")
    assert outcome["notes"] == []


@posix_only
def test_a_link_into_a_missing_folder_is_refused(sandbox):
    (sandbox.codex_home / "hooks.json").symlink_to(sandbox.root / "dotfiles" / "hooks.json")
    assert "hooks.json links into" in install(sandbox, status=1)["error"]
    assert [path.name for path in sandbox.codex_home.iterdir()] == ["hooks.json"]


def test_a_file_error_is_put_in_words(sandbox):
    (sandbox.codex_home / "hooks.json").mkdir()
    assert install(sandbox, status=1)["error"].startswith(f"Cannot use {sandbox.codex_home / 'hooks.json'}: ")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"hooks": b'{\n"hooks": {},\n}'}, "hooks.json, line 3: invalid JSON"),
        ({"hooks": b"\xef\xbb\xbf{}"}, "byte order mark, so Codex drops"),
        ({"hooks": "{}".encode("utf-16")}, "UTF-16"),
        ({"hooks": b'{"$schema": "x"}'}, '"$schema" is not allowed'),
        ({"hooks": b'{"hooks": []}'}, "not an array"),
        ({"config": b"a = 1\nb = \n"}, "config.toml, line 2: invalid TOML"),
        ({"config": b'features.hooks = "no"'}, "not true or false"),
        ({"config": b"mcp_servers.context-mode.command = 'mine'"}, "a different server"),
        (
            {"config": f"[[hooks.Stop]]\nhooks = [{{type='command', command='{NODE_CONTEXT}'}}]".encode()},
            "line 2, would run twice",
        ),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(sandbox, files, cause):
    save(sandbox, **files)
    before = sandbox.file_states()
    assert cause in install(sandbox, *BOTH, status=1)["error"]
    assert sandbox.written_since(before) == []


def test_uninstall_works_on_a_file_that_codex_drops_and_without_its_receipt(sandbox):
    install(sandbox)
    file, receipt = sandbox.codex_home / "hooks.json", sandbox.codex_home / "hookrig" / "install.json"
    file.write_text(json.dumps({"$schema": "x", "hooks": read_hooks(sandbox.codex_home)}))
    receipt.write_text('{"version": 2}')
    assert "later hookrig" in hookrig_json(sandbox, "uninstall", status=1)["error"]
    receipt.unlink()
    run_hookrig(sandbox, "uninstall")
    assert file.read_text() == '{"$schema": "x", "hooks": {}}'


def test_hooks_are_switched_on_only_on_request(sandbox):
    off = b"[features]\ncodex_hooks = false # for now\n"
    save(sandbox, config=off)
    assert "--enable-hooks" in install(sandbox)["warnings"][0]
    assert contents(sandbox.codex_home)[1] == off
    assert install(sandbox, "--enable-hooks")["changes"] == ["config.toml: set features.codex_hooks = true"]
    assert contents(sandbox.codex_home)[1] == off.replace(b"false", b"true")


@posix_only
def test_links_and_permissions_survive(sandbox):
    save(sandbox)
    hooks, config = sandbox.codex_home / "hooks.json", sandbox.codex_home / "config.toml"
    hooks.symlink_to(hooks.rename(sandbox.root / "dotfile"))
    (sandbox.root / "twin").hardlink_to(config)
    hooks.chmod(0o664)
    config.chmod(0o640)
    for step in (lambda: install(sandbox, *BOTH), lambda: hookrig_json(sandbox, "uninstall")):
        backup = Path(step()["backup"])
        assert hooks.is_symlink()
        assert config.samefile(sandbox.root / "twin")
        modes = [stat.S_IMODE(path.stat().st_mode) for path in (hooks, config, backup / "config.toml")]
        assert modes == [0o664, 0o640, 0o600]


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can write for another user")
def test_what_root_installs_belongs_to_the_owner_of_the_home(sandbox):
    home = sandbox.root / "somebody"
    home.mkdir()
    os.chown(home, 1234, 1234)
    for pack in ("sophia", "context"):
        install(sandbox, "--home", home, "--pack", pack)
    assert {(path.stat().st_uid, path.stat().st_gid) for path in home.rglob("*")} == {(1234, 1234)}


def test_installs_at_the_same_time_lose_nothing(sandbox):
    lasting_python()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda pack: install(sandbox, "--pack", pack, "--trust"), ["sophia", "context"] * 2))
    assert install(sandbox, *BOTH, "--trust")["changed"] is False


@pytest.mark.parametrize("folder", [".nox/tests", "any cache/archive-v0/abc"])
def test_an_interpreter_that_will_vanish_is_refused(sandbox, folder):
    python = make_environment(sandbox.root / folder)
    assert "uv tool install" in install(sandbox, python=python, status=1)["error"]
    assert not list(sandbox.codex_home.iterdir())


def test_node_entries_are_replaced_and_come_back(sandbox):
    write_hooks(sandbox.codex_home, SessionStart=[group(NODE_SOPHIA)], Stop=[group(NODE_CONTEXT, "mine")])
    (sandbox.codex_home / "config.toml").write_text('[mcp_servers.context-mode]\ncommand = "context-mode"\n')
    before = contents(sandbox.codex_home)
    changes = install(sandbox, *BOTH)["changes"]
    assert sum("replaced" in change and "Node" in change for change in changes) == 3
    assert b"sophia-session-start" not in contents(sandbox.codex_home)[0]
    assert sum("put back" in change for change in hookrig_json(sandbox, "uninstall")["changes"]) == 3
    assert contents(sandbox.codex_home) == before


def trust_by_owner(codex, sandbox):
    """What the real Codex says of other people's hooks by command, and of ours as a set."""
    hooks = codex_listing(codex, sandbox)
    states = {hook["command"]: hook["trustStatus"] if hook["enabled"] else "off" for hook in hooks}
    ours = {states.pop(text) for text in list(states) if "--managed-by" in text}
    return states, ours


@pytest.mark.parametrize("layout", ["metacharacters", "symlink"])
def test_other_hooks_keep_their_trust_through_install_upgrade_and_uninstall(tmp_path, pytestconfig, layout):
    sandbox, codex = create_sandbox(tmp_path, layout), chosen_codex(pytestconfig)
    write_hooks(
        sandbox.codex_home,
        SessionStart=[group(NODE_SOPHIA, "beside node"), group("earlier")],
        Stop=[group("never reviewed")],
    )
    review_in_codex(codex, sandbox, lambda hook: hook["command"] != "never reviewed")
    others = {"beside node": "trusted", "earlier": "trusted", "never reviewed": "untrusted"}

    install(sandbox, *BOTH)
    assert trust_by_owner(codex, sandbox) == (others, {"untrusted"})
    assert install(sandbox, *BOTH, "--trust")["notes"] == []
    assert trust_by_owner(codex, sandbox) == (others, {"trusted"})

    events = read_hooks(sandbox.codex_home)
    events["PreToolUse"] += [group("later", matcher="Bash"), group("switched off")]
    events["Stop"][-1]["hooks"] += group("in our group")["hooks"]
    write_hooks(sandbox.codex_home, **events)
    review_in_codex(codex, sandbox, lambda hook: hook["command"] in ("later", "in our group"))
    review_in_codex(codex, sandbox, lambda hook: hook["command"] == "switched off", enabled=False)
    others |= {"later": "trusted", "in our group": "trusted", "switched off": "off"}

    install(sandbox, *BOTH, "--without", "sql")
    assert trust_by_owner(codex, sandbox) == (others, {"trusted"})
    install(sandbox, *BOTH, root=copy_checkout(sandbox.root / "moved"))
    assert trust_by_owner(codex, sandbox) == (others, {"modified", "untrusted"})
    run_hookrig(sandbox, "uninstall")
    assert trust_by_owner(codex, sandbox) == (others, {"trusted"})
    assert b"launch.py" not in contents(sandbox.codex_home)[0]


def test_uninstall_restores_the_config_after_a_review_in_codex(sandbox, pytestconfig):
    save(sandbox, config=b'# mine\nmodel = "x"\n')
    before = contents(sandbox.codex_home)
    install(sandbox, *BOTH)
    review_in_codex(chosen_codex(pytestconfig), sandbox, lambda hook: hook["command"] != "mine")
    run_hookrig(sandbox, "uninstall")
    assert contents(sandbox.codex_home) == before


def test_codex_runs_trusted_hooks_and_goes_on_when_the_checkout_is_gone(sandbox, pytestconfig):
    root = copy_checkout(sandbox.root / "checkout")
    install(sandbox, "--trust", root=root)
    with Rig(sandbox, "codex", codex=chosen_codex(pytestconfig), trust="config") as rig:
        assert rig.prompt("Write a SQL query for the orders table").model_received("[sql]")
        root.rename(sandbox.root / "moved")
        result = rig.prompt("Are you still there?")
    assert result.model_received("Are you still there?")
    assert result.warnings == "hookrig: the routes hook could not start. Run: hookrig doctor"
