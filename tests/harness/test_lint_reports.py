"""`hookrig lint` as a user runs it, in each output format."""

import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
from command_line import hookrig_json, run_hookrig
from lint_projects import POSIX, add_scripts, hooks, write

from hookrig.harness.sandbox import create_sandbox

FAULTY = """{"hooks": {
  "sessionStart": [{"hooks": [{"type": "command", "command": "echo hi"}]}],
  "PreToolUse": [{"matcher": "shell",
    "hooks": [{"type": "command", "command": "echo hi", "name": "guard"}]}],
  "PostToolUse": [{"hooks": [{"type": "command", "command": "echo after", "timeout": 5000}]}],
  "Stop": [{"hooks": [{"type": "command", "command": "echo done", "timeout": 5000}]}],
  "PreCompact": [{"hooks": [{"type": "command", "command": "echo sound"}]}]
}}"""


@pytest.fixture
def sandbox(tmp_path):
    made = create_sandbox(tmp_path, "unicode")
    write(made.project / ".codex" / "hooks.json", FAULTY)
    return made


def rules(document):
    return [finding["rule"] for finding in document["findings"]]


@pytest.mark.skipif(not POSIX, reason="the line to reproduce is quoted for this system's shell")
def test_the_terminal_report(sandbox, snapshot):
    assert run_hookrig(sandbox, "lint", status=1).stdout == snapshot


def test_json_and_junit(sandbox):
    document = hookrig_json(sandbox, "lint", "--junit", "out/lint.xml", status=1)
    assert rules(document) == [
        "unknown-event",
        "matcher-never-matches",
        "extra-key",
        "timeout-in-milliseconds",
    ]
    last = document["findings"][-1]
    assert (last["file"], last["line"], last["also_at"]) == (".codex/hooks.json", 5, [6])
    assert (document["ok"], document["files"][0]["hooks"]) == (False, 4)
    suite = ElementTree.parse(sandbox.project / "out" / "lint.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("6", "4")
    passed = [case.get("name") for case in suite if case.find("failure") is None]
    assert passed == ["extra-key at line 4", "PreCompact hook at line 7"]


def test_notes_alone_pass_and_several_paths_make_one_report(sandbox):
    first = write(sandbox.project / "a" / "hooks.json", hooks(name="remark"))
    second = write(sandbox.project / "b" / "config.toml", 'model = "x"')
    document = hookrig_json(sandbox, "lint", first, second, first)
    assert (rules(document), len(document["files"])) == (["extra-key"], 2)


@pytest.mark.skipif(not POSIX, reason="Windows allows no such file name")
def test_a_hooks_text_stays_text_in_every_format(sandbox):
    hostile = "echo \x1b[2J\n::error::forged %0A ]]><x> \ufffe 你好"
    path = write(sandbox.project / "a,b:c" / "hooks.json", hooks(hostile, timeout=5000))
    sandbox.env.update(GITHUB_ACTIONS="true", GITHUB_WORKSPACE=str(sandbox.root))
    output = run_hookrig(sandbox, "lint", path, "--junit", "lint.xml", status=1).stdout
    assert "\x1b" not in output
    (annotation,) = [line for line in output.splitlines() if line.lstrip().startswith("::")]
    assert annotation.startswith(f"::warning file={sandbox.project.name}/a%2Cb%3Ac/hooks.json,line=9,title=")
    assert "forged %250A" in annotation
    assert "]]><x> \\ufffe 你好" in ElementTree.parse(sandbox.project / "lint.xml").find(".//failure").text
    assert (
        json.loads(run_hookrig(sandbox, "lint", path, "--json", status=1).stdout)["findings"][0]["command"]
        == hostile
    )


def test_ignoring_rules(sandbox):
    settings = """[tool.hookrig]
ignore = ["unknown-event"]
per-file-ignores = { ".codex/*" = ["extra-key"], "other/*" = ["timeout-in-milliseconds"] }
"""
    write(sandbox.project / "pyproject.toml", settings)
    document = hookrig_json(sandbox, "lint", "--ignore", "matcher-never-matches", status=1)
    assert rules(document) == ["timeout-in-milliseconds"]
    write(sandbox.project / "pyproject.toml", '[tool.hookrig]\nignore = ["unknown_events"]\n')
    assert "did you mean unknown-event?" in run_hookrig(sandbox, "lint", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone.json"], "does not exist"),
        (["../tmp"], "has no .codex/hooks.json"),
        (["--codex-version", "0.130.0"], "too old"),
        (["--codex-version", "latest"], "not a Codex version"),
        (["--junit", ".codex/hooks.json/x.xml"], "cannot write"),
    ],
)
def test_wrong_usage(sandbox, arguments, words):
    assert words in run_hookrig(sandbox, "lint", *arguments, status=2).stderr


def test_lint_runs_nothing_and_writes_nothing(sandbox):
    write(sandbox.project / ".codex" / "hooks.json", hooks('echo "$(echo a > ran.txt)" > also.txt'))
    before = sandbox.file_states()
    run_hookrig(sandbox, "lint")
    assert sandbox.written_since(before) == []


@pytest.mark.skipif(not POSIX, reason="needs a POSIX shell")
@pytest.mark.parametrize("command", ["sh hooks/ok.sh", "sh $(git rev-parse --show-toplevel)/hooks/ok.sh"])
def test_the_line_to_reproduce_shows_the_fault(sandbox, command):
    add_scripts(sandbox.project / "hooks")
    write(sandbox.project / ".codex" / "hooks.json", hooks(command, matcher="Edit"))
    (finding,) = hookrig_json(sandbox, "lint", status=1)["findings"]
    arguments = shlex.split(finding["reproduce"])[1:]
    (broken,) = hookrig_json(sandbox, *arguments, status=1)["runs"]
    assert broken["status"] != "completed"
    (plain,) = hookrig_json(sandbox, *arguments[: arguments.index("--layout")])["runs"]
    assert plain["status"] == "completed"


def test_pre_commit_passes_hook_files_and_no_others():
    text = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    pattern = re.search(r"files: (.*)", text)[1]
    wanted = [
        ".codex/hooks.json",
        "app/.codex/config.toml",
        "hooks/hooks.json",
        "p/.codex-plugin/plugin.json",
    ]
    others = [".cursor/hooks.json", "config.toml", "webhooks/hooks.json"]
    assert [name for name in wanted + others if re.search(pattern, name)] == wanted
