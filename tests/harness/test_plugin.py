"""The plugin as a stranger's project uses it, and proof that a broken hook turns it red."""

import json
import sys

import pytest

from hookrig.generator.quoting import posix_command, powershell_command

HOOK = """\
import json, sys
payload = json.load(sys.stdin.buffer)
text = f"Mind {payload['cwd']} in {payload['session_id']}"
print(json.dumps({"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": text}}))
"""
TEST = """\
import pytest

@pytest.mark.hookrig(layouts=["plain", "spaces", "subfolder", "metacharacters"])
def test_hint(hookrig, snapshot):
    assert hookrig.load("hooks.json").prompt("Hello.") == snapshot
"""
CASES = """\
hooks = "hooks.json"
layouts = ["plain", "unicode"]

[[case]]
name = "perché 提示"
prompt = "Hello."

[[case]]
name = "two steps"
steps = [
    { prompt = "One.", expect = { status = "completed", context = "Mind <project>" } },
    { stop = "Done." },
]
"""


class Project:
    def __init__(self, pytester):
        self.pytester = pytester
        self.write("my hooks/hint.py", HOOK)
        self.argv = [sys.executable, "-I", "-S", str(pytester.path / "my hooks" / "hint.py")]
        self.configure()

    def write(self, name, text):
        path = self.pytester.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def configure(self, **fields):
        commands = {"command": posix_command(self.argv), "commandWindows": powershell_command(self.argv)}
        handler = {"type": "command", **commands, **fields}
        self.write("hooks.json", json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}}))

    def run(self, *options):
        # A temporary folder inside the project would be copied along with it.
        return self.pytester.runpytest_inprocess(*options, f"--basetemp={self.pytester.path}-temp")


@pytest.fixture
def project(pytester, monkeypatch):
    # syrupy would take the inner run for a worker of the outer one, and leave its report to that.
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    return Project(pytester)


@pytest.fixture
def accepted(project):
    project.write("test_hint.py", TEST)
    project.run("--snapshot-update").assert_outcomes(passed=4)
    return project


def test_one_snapshot_serves_every_layout_and_both_engines(accepted):
    snapshot = (accepted.pytester.path / "__snapshots__" / "test_hint.ambr").read_text()
    assert snapshot.splitlines()[1:] == [
        "# name: test_hint",
        "  UserPromptSubmit: completed",
        "    context: Mind <project> in <id>",
        "# ---",
    ]
    assert accepted.run().ret == 0
    accepted.run("--hookrig-engine=codex").assert_outcomes(passed=4)


def test_xdist_gives_the_same_result_and_the_table(accepted):
    result = accepted.pytester.runpytest_subprocess("-n2", "--hookrig-table")
    assert result.ret == 0
    result.stdout.re_match_lines(
        [r" +plain +spaces +metacharacters +subfolder", r"UserPromptSubmit hint.py( +\d+){4}"]
    )


def test_changed_wording_fails_with_a_diff(accepted):
    accepted.write("my hooks/hint.py", HOOK.replace("Mind", "Watch"))
    result = accepted.run("--color=no", "-vv")
    result.assert_outcomes(failed=4)
    result.stdout.fnmatch_lines(
        ["*- *context: Mind <project> in <id>*", "*+ *context: Watch <project> in <id>*"]
    )


def test_an_unknown_reply_key_fails_with_command_payload_output_and_verdict(accepted):
    accepted.write("my hooks/hint.py", HOOK.replace("text}}", "text}, 'note': 1}"))
    result = accepted.run("-x")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        [
            "UserPromptSubmit: failed in * ms",
            "  command: *hint.py*",
            '  payload: *"prompt": "Hello."*',
            '  stdout: *"note": 1*',
            "  error: `note` is not a field*",
        ]
    )


def test_bad_quoting_fails(accepted):
    accepted.configure(command=" ".join(accepted.argv), commandWindows=" ".join(accepted.argv))
    accepted.run().assert_outcomes(failed=4)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_an_unquoted_variable_fails_only_in_the_layouts_that_break_it(accepted):
    accepted.configure(command=f"test -d $HOME && {posix_command(accepted.argv)}")
    accepted.run().assert_outcomes(passed=2, failed=2)


def test_a_timeout_fails(accepted):
    accepted.write("my hooks/hint.py", "import time; time.sleep(30)")
    accepted.configure(timeout=1)
    result = accepted.run("-x")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*timed out after 1 s*"])


def test_an_unused_snapshot_fails(accepted):
    accepted.write("test_hint.py", "def test_other(): assert True")
    assert accepted.run().ret == 1


def test_a_misspelt_marker_keyword_is_refused(project):
    project.write("test_hint.py", TEST.replace("layouts=", "layout="))
    project.run().stdout.fnmatch_lines(["*takes only the keywords layouts, engine*"])


def test_case_files_are_tests_with_snapshots(project):
    project.write("hint.hookrig.toml", CASES)
    project.run("--snapshot-update").assert_outcomes(passed=4)
    snapshot = (project.pytester.path / "__snapshots__" / "hint.hookrig.ambr").read_text(encoding="utf-8")
    assert [line for line in snapshot.splitlines() if "name:" in line] == [
        "# name: test_perché_提示",
        "# name: test_two_steps",
    ]
    assert project.run("--hookrig-engine=codex", "-k", "plain").ret == 0

    project.write("my hooks/hint.py", HOOK.replace("Mind", "Watch"))
    result = project.run()
    result.assert_outcomes(failed=4)
    result.stdout.fnmatch_lines(["*expected context 'Mind <project>', but it was 'Watch <project>*"])


def test_an_expected_status_needs_a_hook_to_have_run(project):
    project.write(
        "a.hookrig.toml", 'hooks = "hooks.json"\n[[case]]\nname = "a"\nstop = ""\nexpect.status = "completed"'
    )
    project.run().assert_outcomes(failed=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('prompt = "Hello."', 'promt = "Hello."', "*unknown field `promt`*"),
        ('prompt = "Hello."', "", "*needs exactly one of start, prompt*"),
        ("two steps", "perché 提示", "*two cases are called*"),
        ("two steps", "perche\u0301 提示", "*two cases are called*"),
        ('prompt = "Hello."', 'prompt = "Hello."\nexit_code = 1', "*only `shell` takes*"),
        ('"unicode"', '"chinese"', "*no layout called 'chinese'*"),
        ("[[case]]", "[[case]", "*not valid TOML*line 4*"),
    ],
)
def test_a_faulty_case_file_names_its_fault(project, old, new, message):
    project.write("hint.hookrig.toml", CASES.replace(old, new))
    result = project.run()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([message])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_updating_fails_where_the_layouts_disagree(accepted):
    accepted.configure(command=f"test -d $HOME && {posix_command(accepted.argv)}")
    result = accepted.run("--snapshot-update")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(["the layouts plain and spaces give different results", "+*: blocked"])


def test_a_path_is_also_found_from_the_rootdir(accepted, monkeypatch):
    accepted.write("pytest.ini", "")
    monkeypatch.chdir("my hooks")
    accepted.run("..", "-k", "plain").assert_outcomes(passed=1)


def test_a_refusal_is_shown_without_the_frames_of_the_harness(project):
    project.write("test_hint.py", TEST.replace("hooks.json", "missing.json"))
    output = project.run("-x").stdout
    output.fnmatch_lines(["E *missing.json does not exist*"])
    output.no_fnmatch_line("*targets.py*")
    output.no_fnmatch_line("No hook ran*")


@pytest.mark.parametrize("version", ["new", "0.1.0"])
def test_a_bad_version_is_a_usage_error(project, version):
    assert project.run(f"--hookrig-codex-version={version}").ret == pytest.ExitCode.USAGE_ERROR
