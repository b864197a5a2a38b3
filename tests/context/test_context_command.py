"""The `context-mode` command."""

import json
import subprocess
from importlib.metadata import version

import pytest
from context_client import client as client
from context_client import data_files, posix_only, run_command
from context_client import sandbox as sandbox


def test_index_search_stats_and_purge(sandbox):
    (sandbox.project / "zoo.md").write_text("# Okapi\n\nL'okapi è timido, 很害羞.\n", encoding="utf-8")
    (sandbox.project / "zoo.py").write_text("okapi = 'left out'\n")
    run_command(sandbox, "index", ".", "--ext", ".md,.txt")
    found = run_command(sandbox, "search", "okapi", "timido", "--type", "prose", "--limit", "5")
    assert "è timido, 很害羞" in found and "left out" not in found
    assert "è timido" not in run_command(sandbox, "--project", sandbox.home, "search", "okapi")
    assert "1 source," in run_command(sandbox, "stats")
    assert "Add --yes" in run_command(sandbox, "purge", status=1)
    assert data_files(sandbox)
    run_command(sandbox, "purge", "--yes")
    assert not data_files(sandbox)


def test_the_command_shares_the_servers_data(client):
    client.call("ctx_index", content="The okapi is shy.")
    client.batch("echo the okapi is tall")
    assert "is tall" not in run_command(client.sandbox, "search", "okapi")
    both = run_command(client.sandbox, "search", "okapi", "--thread", client.thread)
    assert "is shy" in both and "is tall" in both
    run_command(client.sandbox, "purge", "--thread", client.thread, "--yes")
    assert "is tall" not in client.call("ctx_search", queries=["okapi"]).text


def test_doctor_changes_nothing(sandbox):
    before = sandbox.file_states()
    checks = {
        check["name"]: check["status"]
        for check in json.loads(run_command(sandbox, "doctor", "--json"))["checks"]
    }
    assert checks["FTS5"] == checks["python"] == checks["data root"] == "ok"
    assert sandbox.written_since(before) == []


@pytest.mark.parametrize(
    "arguments",
    [
        ["upgrade"],
        ["--project", "missing"],
        ["search"],
        ["purge", "--thread", ".."],
        ["purge", "--all", "--project", "."],
    ],
)
def test_wrong_usage_exits_with_2_and_starts_no_server(sandbox, arguments):
    run_command(sandbox, *arguments, status=2)


def test_a_refusal_exits_with_1(sandbox):
    assert "missing.md" in run_command(sandbox, "index", "missing.md", status=1)


@pytest.mark.parametrize("event", ["PreToolUse", "pretooluse", "PRETOOLUSE"])
def test_a_hook_is_found_in_any_letter_case(sandbox, event):
    reply = json.loads(run_command(sandbox, "hook", "codex", event, stdin=b"null"))
    assert "before-tool" in reply["systemMessage"]


@pytest.mark.parametrize(
    "arguments", [["codex", "Nothing"], ["cursor", "Stop"], ["codex"], ["codex", "stop", "--x"]]
)
def test_a_mistyped_hook_never_blocks_the_turn(sandbox, arguments):
    assert "SessionStart" in run_command(sandbox, "hook", *arguments, status=1)


def test_version(sandbox):
    assert run_command(sandbox, "--version").strip() == f"context-mode {version('hookrig')}"


@posix_only
def test_bash_completes_commands_and_options(sandbox):
    script = run_command(sandbox, "completion", "bash")
    ask = """
    ask() {
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        $(complete -p context-mode | sed 's/.*-F \\([^ ]*\\).*/\\1/'); echo "${COMPREPLY[@]}"
    }
    ask context-mode s; ask context-mode purge --a"""
    done = subprocess.run(["bash", "-c", script + ask], env=sandbox.env, capture_output=True, timeout=60)
    assert done.stdout.splitlines() == [b"search stats", b"--all"]


def test_an_unset_variable_does_not_purge_the_current_project(sandbox):
    assert "empty" in run_command(sandbox, "purge", "--yes", "--project", "", status=2)


def test_the_index_command_applies_its_filters_and_refuses_senseless_ones(sandbox):
    for name in ("a.md", "b.txt", "c.py", "d.rst"):
        (sandbox.cwd / name).write_text("The okapi is shy.\n", encoding="utf-8")
    (sandbox.cwd / ".gitignore").write_text("a.md\n", encoding="utf-8")
    filters = ["index", ".", "--ext", ".md,.txt", "--ext", "py", "--exclude", "c.*"]
    assert "Indexed 1 file " in run_command(sandbox, *filters)
    assert "Indexed 2 files " in run_command(sandbox, *filters, "--no-gitignore")
    assert "0 is less than 1" in run_command(sandbox, *filters, "--max-files", "0", status=2)


def test_indexing_a_file_loads_no_heavy_library(sandbox):
    (sandbox.cwd / "a.md").write_text("The okapi is shy.\n", encoding="utf-8")
    sandbox.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = {
        line.rpartition("|")[2].strip() for line in run_command(sandbox, "index", "a.md").splitlines()
    }
    assert "sqlite3" in imported
    assert not imported & {"msgspec", "pathspec", "rich", "charset_normalizer"}
