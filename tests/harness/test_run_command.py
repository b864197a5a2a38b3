"""`hookrig run`, and the example that the manual shows."""

import json
import shutil
from pathlib import Path

import pytest
from checked_projects import Project, hook, needs_posix, write_files

pytestmark = needs_posix

REPOSITORY = Path(__file__).parents[2]
REPLY = {
    "systemMessage": "Stopped a push.",
    "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "Ask first.",
    },
}


@pytest.fixture
def project(tmp_path):
    hooks = {
        "guard": hook("PreToolUse", f"if grep -q push; then echo '{json.dumps(REPLY)}'; fi", matcher="Bash"),
        "hello": hook("SessionStart", "echo Hello."),
        "stop": hook("Stop", "echo not JSON"),
    }
    return Project(tmp_path, hooks)


@pytest.mark.parametrize("engine", ["replay", pytest.param("codex", marks=pytest.mark.host)])
def test_both_engines_explain_an_event_alike(project, engine):
    def run(*options):
        return project.json("run", ".codex/hooks.json", "--engine", engine, "--payload", *options)

    denied = run("pre-tool-use-shell", "--set", "tool_input.command=git push", "--layout", "spaces")
    assert [(each["event"], each["status"], each["entries"]) for each in denied["runs"]] == [
        (
            "PreToolUse",
            "blocked",
            [{"kind": "warning", "text": "Stopped a push."}, {"kind": "feedback", "text": "Ask first."}],
        )
    ]
    assert denied["runs"][0]["command"].endswith('/guard.sh"')
    assert denied["model_sees"] == ["Command blocked by PreToolUse hook: Ask first."]
    assert denied["user_sees"] == ["warning: Stopped a push.", "feedback: Ask first."]
    assert (denied["codex_does"], denied["exit"]) == ("denies the call", 0)
    failed = run("Stop")
    assert (failed["runs"][0]["status"], failed["exit"]) == ("failed", 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_payload_file_and_the_terminal_report(project, tmp_path, encoding):
    path = tmp_path / "payload.json"
    path.write_text(json.dumps({"hook_event_name": "SessionStart", "source": "resume"}), encoding=encoding)
    done = project.hookrig("run", ".", "--payload", path)
    assert done.returncode == 0
    assert "SessionStart completed" in done.stdout
    assert "model sees  Hello." in done.stdout


def test_a_projects_repository_can_be_taken_away(tmp_path):
    project = Project(tmp_path, {"git": hook("SessionStart", command="git status")})
    (run,) = project.json("run", ".", "--payload", "SessionStart", "--layout", "no-repository")["runs"]
    assert "not a git repository" in run["stderr"]


def test_a_hook_finds_the_rg_of_codex(tmp_path):
    project = Project(tmp_path, {"search": hook("SessionStart", "rg --version >/dev/null && command -v rg")})
    (run,) = project.json("run", ".", "--payload", "SessionStart")["runs"]
    assert Path(run["stdout"]).parent.name == "codex-path"


@pytest.mark.parametrize("engine", ["replay", pytest.param("codex", marks=pytest.mark.host)])
def test_a_plugins_root_is_pasted_into_its_command(project, engine):
    handler = {"type": "command", "command": "cat '${PLUGIN_ROOT}/say.txt'"}
    document = json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}})
    write_files(project.root / "my plugin", {"hooks/hooks.json": document, "say.txt": "found"})
    report = project.json("run", "my plugin", "--engine", engine, "--payload", "SessionStart")
    assert report["model_sees"] == ["found"]


@pytest.mark.parametrize(("event", "expected"), [("Pre", "old.txt:before\n"), ("Post", "new.txt:after\n")])
def test_a_file_that_a_patch_moves_is_where_the_event_finds_it(tmp_path, event, expected):
    project = Project(tmp_path, {"look": hook(f"{event}ToolUse", "grep -H . *.txt")})
    patch = (
        "*** Begin Patch\n*** Update File: old.txt\n*** Move to: new.txt\n@@\n-before\n+after\n*** End Patch"
    )
    options = ["--payload", f"{event.lower()}-tool-use-patch", "--set", f"tool_input.command={patch}"]
    (run,) = project.json("run", ".", *options)["runs"]
    assert run["stdout"] == expected


def test_a_byte_order_mark_is_shown(tmp_path):
    marked = hook("PreCompact", """printf '\\357\\273\\277{"continue": false}'""", matcher="auto")
    project = Project(tmp_path, {"marked": marked})
    for arguments in (["check"], ["run", ".", "--payload", "pre-compact-auto"]):
        assert '\\ufeff{"continue"' in project.hookrig(*arguments).stdout


def test_it_says_why_nothing_ran(project):
    assert "No hook runs" in project.hookrig("run", ".", "--payload", "pre-tool-use-patch").stdout
    write_files(project.root, {".codex/hooks.json": "\ufeff" + project.document})
    dropped = project.json("run", ".", "--payload", "stop")
    assert (dropped["runs"], dropped["exit"]) == ([], 1)
    assert "byte order mark" in dropped["problems"][0]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--payload", "pre-tool-use-shel"], "did you mean pre-tool-use-shell"),
        (["--payload", "stop", "--layout", "x"], "choose from plain"),
        (["--payload", "stop", "--set", "cwd.x=1"], "cwd is not an object"),
    ],
)
def test_wrong_usage(project, options, advice):
    done = project.hookrig("run", ".", *options)
    assert done.returncode == 2
    assert advice in done.stderr


@pytest.mark.skipif(not shutil.which("python3"), reason="the example runs python3")
def test_the_example_is_caught_as_the_manual_shows(project):
    shutil.copytree(REPOSITORY / "examples", project.root / "examples")
    done = project.hookrig("check", "examples/force-push-guard")
    finding = done.stdout.partition("\n\n")[0]
    assert done.returncode == 1
    assert "[rejected-reply]" in finding
    for page in ("docs/check.md", "README.md"):
        text = (REPOSITORY / page).read_text(encoding="utf-8")
        first_screen = "\n".join(text.splitlines()[:30])
        assert f"$ hookrig check examples/force-push-guard\n{finding}\n```" in first_screen, page
