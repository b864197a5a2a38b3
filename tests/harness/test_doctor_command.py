import json
import os
import shlex
import shutil
import socket
import subprocess
import sysconfig

import pytest
import tomlkit
from command_line import CHECKOUT, copy_checkout, hookrig_json, lasting_python, make_environment, run_hookrig
from user_homes import (
    NODE_CONTEXT,
    chosen_codex,
    codex_listing,
    command,
    group,
    read_hooks,
    review_in_codex,
    write_hooks,
)

from hookrig.generator.codex_config import find_home
from hookrig.generator.installation import install_packs
from hookrig.generator.merge import Request
from hookrig.generator.pack_hooks import Runtime, select_hooks
from hookrig.harness.doctor import diagnosis
from hookrig.harness.errors import HarnessError
from hookrig.harness.sandbox import create_sandbox

posix_only = pytest.mark.skipif(os.name == "nt", reason="uses POSIX commands")


@pytest.fixture
def codex(pytestconfig):
    return chosen_codex(pytestconfig)


@pytest.fixture
def sandbox(tmp_path, codex):
    sandbox = create_sandbox(tmp_path, "spaces")
    sandbox.env["HOOKRIG_CODEX"] = str(codex)
    return sandbox


def install(sandbox, *packs, root=CHECKOUT, python=None):
    runtime = Runtime(python or lasting_python(), root / "hooks" / "launch.py")
    install_packs(find_home(sandbox.home), Request(runtime, select_hooks(packs), trust=True))


def doctor(sandbox, *arguments, status=1):
    """Doctor's report, once it is known to have written nothing."""
    before = sandbox.file_states()
    report = hookrig_json(sandbox, "doctor", *arguments, status=status)
    assert sandbox.written_since(before) == []
    return report


def reasons(report):
    return {
        hook["name"] or hook["command"]: [why["rule"] for why in hook["reasons"]] for hook in report["hooks"]
    }


def rules(report):
    return [finding["rule"] for finding in report["findings"]]


def add_config(sandbox, **settings):
    file = sandbox.codex_home / "config.toml"
    config = tomlkit.parse(file.read_bytes() if file.exists() else "").unwrap()
    file.write_bytes(tomlkit.dumps(config | settings).encode())


def trust_project(sandbox):
    add_config(sandbox, projects={str(sandbox.project): {"trust_level": "trusted"}})


def test_a_healthy_install_runs_every_hook_and_starts_its_server(sandbox):
    install(sandbox, "sophia", "context")
    report = doctor(sandbox, status=0)
    assert report["codex_consulted"]
    assert [hook["runs"] for hook in report["hooks"]] == [True] * 10
    assert "ctx_search" in report["server"]["tools"]
    assert "Codex will run 10 of 10 hooks" in run_hookrig(sandbox, "doctor").stdout


def test_a_missing_pack_is_a_problem_only_when_it_is_asked_for(sandbox):
    assert rules(doctor(sandbox, "--home", sandbox.root / "nowhere", status=0)) == []
    (finding,) = doctor(sandbox, "--pack", "context", "--home", sandbox.root / "other home")["findings"]
    assert finding["rule"] == "not-installed"
    assert finding["fix"] == f"Run: hookrig install --home '{sandbox.root / 'other home'}' --pack context"


@posix_only
def test_each_hook_gets_its_own_reason_and_none_is_run(sandbox, codex):
    ran = "touch ran"
    write_hooks(
        sandbox.codex_home,
        SessionStart=[group(ran, "echo off", "echo before", "sh /no/such/script.sh", "no-such-program")],
        PreToolUse=[group("echo regex", matcher="(?=x)"), group("echo never", matcher="bash")],
        Stop=[
            {
                "hooks": [
                    {"type": "prompt"},
                    {"type": "mcp_tool", "server": "s", "tool": "t", "input": {"n": 1}},
                ]
            }
        ],
        stop=[group("echo case")],
    )
    review_in_codex(codex, sandbox)
    review_in_codex(codex, sandbox, lambda hook: hook.get("command") == "echo off", enabled=False)
    events = read_hooks(sandbox.codex_home)
    events["SessionStart"][0]["hooks"][2] = command("echo after")
    events["SessionStart"].append(group("echo new"))
    write_hooks(sandbox.codex_home, **events)
    assert reasons(doctor(sandbox)) == {
        ran: [],
        "echo off": ["hook-disabled"],
        "echo after": ["modified"],
        "sh /no/such/script.sh": ["missing-script"],
        "no-such-program": ["missing-program"],
        "echo new": ["untrusted"],
        "echo regex": ["invalid-matcher"],
        "echo never": ["matcher-never-matches"],
        "prompt": ["unsupported-handler"],
        "mcp_tool s/t": ["unknown-mcp-server"],
        "echo case": ["unknown-event"],
    }


@posix_only
def test_a_hook_runs_as_long_as_some_command_of_its_line_starts(sandbox, codex):
    running = ["gone-1; cat", "cat | gone-2", 'echo "$(gone-3)"', "cat && sh /no/4.sh", "sh -c 'gone-5; cat'"]
    stopped = [
        "gone && cat | cat",
        "cd / && exec gone",
        "gone || echo no",
        'gone "$(cat)"',
        "sh -c gone; exit",
    ]
    write_hooks(sandbox.codex_home, Stop=[group(*running, *stopped)])
    review_in_codex(codex, sandbox)
    report = doctor(sandbox)
    assert reasons(report) == {line: [] for line in running} | {line: ["missing-program"] for line in stopped}
    assert [finding["severity"] for finding in report["findings"]].count("warning") == len(running)


def test_a_server_stays_off_when_a_project_changes_another_of_its_keys(sandbox, codex):
    write_hooks(sandbox.codex_home, Stop=[{"hooks": [{"type": "mcp_tool", "server": "s", "tool": "t"}]}])
    add_config(sandbox, mcp_servers={"s": {"command": "s", "enabled": False}})
    trust_project(sandbox)
    review_in_codex(codex, sandbox)
    (sandbox.project / ".codex").mkdir()
    (sandbox.project / ".codex" / "config.toml").write_text("mcp_servers.s.tool_timeout_sec = 9")
    assert reasons(doctor(sandbox)) == {"mcp_tool s/t": ["unknown-mcp-server"]}


def test_reasons_are_told_apart_in_a_minified_file(sandbox):
    events = {
        "Stop": [{"hooks": [{"type": "prompt"}]}],
        "stop": [group("echo case")],
        "PreToolUse": [group("echo regex", matcher="(?=x)")],
    }
    (sandbox.codex_home / "hooks.json").write_text(json.dumps({"hooks": events}))
    assert reasons(doctor(sandbox)) == {
        "prompt": ["unsupported-handler"],
        "echo case": ["unknown-event"],
        "echo regex": ["invalid-matcher"],
    }


@posix_only
def test_following_the_advice_keeps_the_options_of_the_install(sandbox):
    root = copy_checkout(sandbox.root / "my checkout")
    run_hookrig(sandbox, "install", "--without", "sql", "--root", root, python=lasting_python())
    installed = read_hooks(sandbox.codex_home)
    (finding,) = doctor(sandbox)["findings"]
    run_hookrig(sandbox, *shlex.split(finding["fix"].partition("run: hookrig")[2]), python=lasting_python())
    assert read_hooks(sandbox.codex_home) == installed
    doctor(sandbox, status=0)


def test_install_is_not_advised_for_our_hooks_in_a_project(sandbox):
    root = copy_checkout(sandbox.root / "checkout")
    run_hookrig(sandbox, "generate", "--root", root, "--output", sandbox.project / ".codex" / "hooks.json")
    shutil.rmtree(root)
    fixes = {finding["rule"]: finding["fix"] for finding in doctor(sandbox)["findings"]}
    assert fixes["missing-script"].endswith("hookrig generate --pack sophia")


def test_project_hooks_need_project_trust_and_then_their_own(sandbox, codex):
    write_hooks(sandbox.project / ".codex", Stop=[group("echo project")])
    assert reasons(doctor(sandbox)) == {"echo project": ["untrusted-project", "untrusted"]}
    trust_project(sandbox)
    assert reasons(doctor(sandbox)) == {"echo project": ["untrusted"]}
    review_in_codex(codex, sandbox)
    assert reasons(doctor(sandbox, status=0)) == {"echo project": []}
    (sandbox.project / ".codex" / "config.toml").write_text("\n[features]\nhooks = false\n")
    assert codex_listing(codex, sandbox) == []
    assert [(f["rule"], f["line"]) for f in doctor(sandbox)["findings"]] == [("hooks-disabled", 3)]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_linked_worktree_takes_its_hooks_from_the_main_checkout(sandbox):
    worktree = sandbox.root / "worktree"
    for arguments in (["commit", "--allow-empty", "-m", "x"], ["worktree", "add", worktree]):
        git = ["git", "-c", "user.name=x", "-c", "user.email=x@example.invalid", *arguments]
        subprocess.run(git, cwd=sandbox.project, env=sandbox.env, check=True, capture_output=True)
    trust_project(sandbox)
    write_hooks(worktree / ".codex", Stop=[group("echo branch")])
    assert reasons(doctor(sandbox, "--project", worktree))["echo branch"][0] == "worktree-hooks"
    write_hooks(sandbox.project / ".codex", Stop=[group("echo main")])
    assert reasons(doctor(sandbox, "--project", worktree)) == {"echo main": ["untrusted"]}


def test_the_home_is_not_taken_for_a_project(sandbox):
    install(sandbox, "sophia")
    add_config(sandbox, projects={str(sandbox.home): {"trust_level": "trusted"}})
    assert len(doctor(sandbox, "--project", sandbox.home, status=0)["hooks"]) == 4


@pytest.mark.parametrize(
    ("name", "prefix", "rule"),
    [
        ("hooks.json", b"\xef\xbb\xbf", "byte-order-mark"),
        ("config.toml", b"features.codex_hooks = false\n", "hooks-disabled"),
        ("config.toml", b"features.hooks = 1\n", "wrong-type"),
        ("config.toml", b"= 1\n", "invalid-toml"),
        ("config.toml", b"projects = 1\n", "codex-fails"),
        ("config.toml", b'sandbox_mode = "typo"\n', "codex-fails"),
        ("config.toml", b"mcp_servers.half.tool_timeout_sec = 3\n", "codex-fails"),
    ],
)
def test_one_fault_that_stops_every_hook_is_reported_once(sandbox, name, prefix, rule):
    install(sandbox, "sophia")
    file = sandbox.codex_home / name
    file.write_bytes(prefix + file.read_bytes())
    report = doctor(sandbox)
    assert rules(report) == [rule]
    assert list(reasons(report).values()) == [[rule]] * 4


def test_files_that_the_settings_name_are_not_missed_in_the_stand_in_home(sandbox):
    install(sandbox, "sophia")
    (sandbox.codex_home / "mine.md").write_text("Be brief.")
    add_config(sandbox, model_instructions_file="mine.md")
    assert doctor(sandbox, status=0)["codex_consulted"]


@posix_only
def test_a_link_into_dotfiles_that_have_moved_is_named(sandbox):
    (sandbox.codex_home / "hooks.json").symlink_to(sandbox.home / "dotfiles" / "hooks.json")
    assert rules(hookrig_json(sandbox, "doctor", status=1)) == ["broken-link"]


@pytest.mark.parametrize("change", [{"cwd": "gone"}, {"args": ["-I", "-m", "hookrig.context", "--typo"]}])
def test_the_server_is_started_as_its_table_says(sandbox, change):
    install(sandbox, "context")
    servers = tomlkit.parse((sandbox.codex_home / "config.toml").read_bytes()).unwrap()["mcp_servers"]
    add_config(sandbox, mcp_servers={"context-mode": servers["context-mode"] | change})
    assert rules(doctor(sandbox)) == ["server-fails"]


def test_a_moved_checkout_and_interpreter_are_named(sandbox):
    root = copy_checkout(sandbox.root / "checkout")
    install(sandbox, "context", root=root, python=make_environment(root / "venv"))
    root.rename(sandbox.root / "elsewhere")
    report = doctor(sandbox)
    assert sorted(rules(report)) == ["missing-program", "missing-script", "server-fails"]
    assert all("hookrig install --pack context" in finding["fix"] for finding in report["findings"])


def test_the_servers_registration_is_checked(sandbox):
    install(sandbox, "context")
    entry = {"command": str(lasting_python()), "args": ["-I", "-m", "hookrig.context"], "enabled": False}
    add_config(
        sandbox, mcp_servers={"context-mode": entry | {"env": {"CONTEXT_MODE_DIR": str(sandbox.home)}}}
    )
    assert rules(doctor(sandbox)) == ["server-disabled", "split-data-root", "split-data-root"]
    add_config(
        sandbox, mcp_servers={"context-mode": {"command": "touch", "args": [str(sandbox.home / "ran")]}}
    )
    assert rules(doctor(sandbox)) == ["server-missing"]


def test_our_command_registered_by_hand_is_a_healthy_server(sandbox):
    install(sandbox, "context")
    sandbox.env["PATH"] = sysconfig.get_path("scripts") + os.pathsep + sandbox.env["PATH"]
    entry = {"command": "context-mode", "env_vars": ["CODEX_HOME", "CONTEXT_MODE_DIR"]}
    add_config(sandbox, mcp_servers={"context-mode": entry})
    assert doctor(sandbox, status=0)["server"]["starts"]


def test_a_data_root_that_the_hooks_refuse_is_a_problem(sandbox):
    install(sandbox, "context")
    sandbox.env["CONTEXT_MODE_DIR"] = "relative"
    assert rules(doctor(sandbox)) == ["bad-data-root"]


def test_a_plugin_beside_a_manual_install_is_a_duplicate(sandbox):
    install(sandbox, "context")
    cache = sandbox.codex_home / "plugins" / "cache" / "market" / "context-mode"
    write_hooks(cache / "1.9.0" / "hooks", Stop=[group("echo outdated")])
    write_hooks(cache / "1.10.0" / "hooks", Stop=[group(f"echo {NODE_CONTEXT}")])
    add_config(sandbox, plugins={"context-mode@market": {"enabled": True}})
    report = doctor(sandbox)
    assert rules(report) == ["untrusted", "duplicate-handler"]
    assert report["hooks"][-1]["key"] == "context-mode@market:hooks/hooks.json:stop:0:0"
    add_config(sandbox, plugins={"context-mode@market": {"enabled": False}})
    assert rules(doctor(sandbox, status=0)) == ["plugin-disabled"]


def test_a_hook_in_both_the_home_and_the_project_is_a_duplicate(sandbox):
    write_hooks(
        sandbox.codex_home, PreToolUse=[group("echo a", matcher="Bash"), group("echo a", matcher="Edit")]
    )
    write_hooks(sandbox.project / ".codex", PreToolUse=[group("echo a", matcher="Bash")])
    trust_project(sandbox)
    assert rules(doctor(sandbox)).count("duplicate-handler") == 1


def test_the_users_settings_send_codex_nowhere(sandbox):
    install(sandbox, "sophia")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        add_config(
            sandbox,
            sqlite_home=str(sandbox.home / "databases"),
            log_dir=str(sandbox.home / "logs"),
            chatgpt_base_url=url,
            otel={"exporter": {"otlp-http": {"endpoint": url, "protocol": "json"}}},
            mcp_servers={"remote": {"url": url}},
        )
        assert doctor(sandbox, status=0)["codex_consulted"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@posix_only
def test_an_old_codex_is_a_problem(sandbox):
    old = sandbox.root / "codex"
    old.write_text("#!/bin/sh\necho codex-cli 0.130.0\n")
    old.chmod(0o755)
    report = doctor(sandbox, "--codex", old)
    assert (rules(report), report["codex_version"]) == (["codex-too-old"], "0.130.0")
    assert "not a program" in run_hookrig(sandbox, "doctor", "--codex", "no-such-codex", status=2).stderr


def test_without_a_codex_the_verdicts_come_from_the_files(sandbox, codex, monkeypatch):
    def find_none(chosen):
        raise HarnessError("none")

    write_hooks(sandbox.codex_home, Stop=[group("echo reviewed", "echo new")])
    review_in_codex(codex, sandbox, lambda hook: hook["command"] == "echo reviewed")
    monkeypatch.delenv("HOOKRIG_CODEX", raising=False)
    monkeypatch.setattr(diagnosis, "find_codex", find_none)
    found = diagnosis.diagnose(find_home(sandbox.home), sandbox.cwd, (), None)
    assert [hook.runs for hook in found.hooks] == [True, False]
    assert [finding.rule for finding in found.findings] == ["no-codex", "untrusted"]
