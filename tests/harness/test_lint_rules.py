"""The rules about matchers, settings and layers, and what each kind of PATH means."""

import re
from pathlib import Path

import pytest
from config_cases import TOML_HANDLER
from lint_projects import POSIX, add_scripts, findings, hooks, notes, problems, use_sandbox, write
from our_hooks import generated_hooks

from hookrig.generator.events import NEWEST_VERSION
from hookrig.generator.trust import trust_hash, trust_key
from hookrig.harness.errors import HarnessError
from hookrig.harness.rules import RULES
from hookrig.harness.sandbox import create_sandbox
from hookrig.harness.targets import find_targets

INLINE = TOML_HANDLER.replace('"x"', '"echo hi"')
MANIFEST = ".codex-plugin/plugin.json"


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    return use_sandbox(monkeypatch, create_sandbox(tmp_path))


@pytest.fixture
def path(sandbox):
    return sandbox.project / ".codex" / "hooks.json"


@pytest.mark.parametrize(
    "matcher",
    [
        *(
            "Bash",
            "^Bash$",
            "Edit|Write",
            "Edit|Write|MultiEdit",
            "Bash|shell|exec_command",
            "Bash|Read|Grep",
        ),
        *(
            "^(Bash|apply_patch)$",
            "(?i)bash",
            "mcp__.*",
            "mcp__db__.*",
            "mcp__db__*",
            "mcp__db__query",
            "Agent",
        ),
        *("mcp__my[-_]db__.*", "mcp__my-?db__.*", "mcp__my_db__.*|mcp__my-db__.*", "^mcp__(a|b)__(get|put)$"),
        *("view_image", "some_future_tool", ".*write.*", "^mcp__db", r"Bash\s*", "Bash(Output)?", "Bash|"),
        *("exec_command|.*", "^(?:Edit|Write)$", r"\x42ash", "Bash|Delete", "mcp__db__query|Bash$"),
    ],
)
def test_a_tool_matcher_that_can_match_is_no_problem(path, matcher):
    assert problems(write(path, hooks(matcher=matcher))) == []


@pytest.mark.parametrize(
    ("event", "matcher", "rule", "words"),
    [
        ("PreToolUse", "bash", "matcher-never-matches", 'Write "Bash"'),
        ("PreToolUse", "shell", "matcher-never-matches", 'Write "Bash"'),
        ("PreToolUse", "^exec_command$", "matcher-never-matches", 'Write "Bash"'),
        ("PreToolUse", "^(shell|local_shell)$", "matcher-never-matches", 'Write "Bash"'),
        ("PreToolUse", "ApplyPatch", "matcher-never-matches", 'Write "apply_patch"'),
        ("PreToolUse", "Read|Grep", "matcher-never-matches", 'no tool called "Read"'),
        ("PreToolUse", "mcp__db", "matcher-never-matches", "mcp__db__.*"),
        ("PreToolUse", "mcp__my-db__.*", "matcher-never-matches", "mcp__my_db__.*"),
        ("PreToolUse", "^mcp__my-db__(get|put)$", "matcher-never-matches", "mcp__my_db__"),
        ("PreToolUse", "Bash(git push:*)", "matcher-never-matches", "inside the hook"),
        ("PreToolUse", "Bash, Edit", "matcher-never-matches", "Bash|Edit"),
        ("PreToolUse", "Bash | Edit", "matcher-never-matches", '" "'),
        (
            "PreToolUse",
            'tool == "Bash" && tool_input.command matches "(rm|mv)"',
            "matcher-never-matches",
            '" "',
        ),
        ("PreToolUse", "Terminal", "unknown-tool", "Terminal"),
        ("PostToolUse", "shell|apply_patch", "unused-matcher-name", 'Write "Bash"'),
        ("SessionStart", "Bash", "matcher-never-matches", "startup, resume, clear, compact or fork"),
        ("SessionStart", "start", "matcher-never-matches", 'Write "startup"'),
        ("SessionStart", "startup|resum", "unused-matcher-name", 'Write "resume"'),
        ("PreCompact", "^(Auto)+$", "matcher-never-matches", "auto or manual"),
        ("SessionEnd", "logout", "matcher-never-matches", "which is other"),
    ],
)
def test_a_matcher_that_misses_its_aim(path, event, matcher, rule, words):
    (finding,) = findings(write(path, hooks(event=event, matcher=matcher)))
    assert (finding.rule, finding.is_problem) == (rule, True)
    assert words in finding.message + finding.fix
    assert '"matcher"' in path.read_text(encoding="utf-8").splitlines()[finding.line - 1]


@pytest.mark.parametrize(
    ("timeout", "flagged"), [(30, 0), (900, 0), (3600, 0), (18000, 0), (5000, 1), (180000, 1)]
)
def test_timeouts_in_milliseconds(path, timeout, flagged):
    assert problems(write(path, hooks(timeout=timeout))) == ["timeout-in-milliseconds"] * flagged


@pytest.mark.parametrize(
    ("event", "matcher", "text", "severities"),
    [
        ("PreToolUse", None, "${tool_input.command} in ${cwd}", []),
        ("PreToolUse", None, "${prompt}", ["error"]),
        ("PreToolUse", None, "${agent_id}", ["warning"]),
        ("PreToolUse", "Edit|Write", "${tool_input.file_path}", ["error"]),
        ("PreToolUse", None, "${tool_input.file_path}", ["warning"]),
        ("PreToolUse", "mcp__fs__.*", "${tool_input.file_path}", []),
        ("PostToolUse", "Bash", "${tool_response.stdout}", ["error"]),
        ("PostToolUse", "mcp__.*", "${tool_response.structuredContent}", []),
        ("UserPromptSubmit", None, "${prompt.text}", ["error"]),
    ],
)
def test_mcp_placeholders(path, event, matcher, text, severities):
    write(
        path, hooks(event=event, matcher=matcher, type="mcp_tool", server="db", tool="a", input={"a": [text]})
    )
    write(path, path.read_text(encoding="utf-8").replace('"command": "echo hi",', ""))
    assert "unknown-mcp-server" in notes(path)
    write(path.with_name("config.toml"), '[mcp_servers.db]\ncommand = "db"\n')
    assert [finding.severity for finding in findings(path)] == severities


@pytest.mark.parametrize("event", ["SubagentStart", "SubagentStop"])
def test_an_mcp_hook_on_a_subagent_event_needs_a_newer_codex(path, event):
    write(path, {"hooks": {event: [{"hooks": [{"type": "mcp_tool", "server": "db", "tool": "a"}]}]}})
    assert problems(path) == ["mcp-hook-in-subagent"]
    assert problems(path, version=NEWEST_VERSION) == []


def test_our_own_packs_are_clean(sandbox):
    assert findings(write(sandbox.codex_home / "hooks.json", generated_hooks("sophia", "context"))) == []


@pytest.mark.skipif(POSIX, reason="only on Windows does PowerShell get the plain command")
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("python '{project}\\hooks\\ok.py'", []),
        ('python "$(git rev-parse --show-toplevel)/hooks/ok.py"', []),
        ("python '{project}\\hooks\\gone.py'", ["missing-script"]),
        ("python hooks\\ok.py", ["relative-path"]),
        ('"{project}\\hooks\\ok.ps1" now', ["windows-command"]),
    ],
)
def test_commands_on_a_windows_host(sandbox, path, command, expected):
    add_scripts(sandbox.project / "hooks")
    assert problems(write(path, hooks(command.format(project=sandbox.project)))) == expected


def test_the_version_decides_what_is_known(path):
    write(path, hooks(onFailure="block"))
    assert (problems(path), problems(path, version=NEWEST_VERSION)) == (["needs-newer-codex"], [])


def test_the_feature_flag(sandbox, path):
    write(path, hooks())
    user, project = sandbox.codex_home / "config.toml", path.with_name("config.toml")
    write(user, "[features]\ncodex_hooks = false\n")
    assert problems(path) == []
    assert "hooks-disabled" in notes(path)
    write(project, "[features]\nhooks = true\n")
    assert "hooks-disabled" not in notes(path)
    write(project, "\n[features]\nhooks = false\n")
    (finding,) = [finding for finding in findings(path) if finding.is_problem]
    assert (finding.rule, finding.file, finding.line) == ("hooks-disabled", project, 3)


@pytest.mark.parametrize(
    ("first", "second", "twice"),
    [
        ("Bash", "Bash", 1),
        ("Bash", "*", 1),
        ("Edit", "apply_patch", 1),
        ("Bash", "Edit", 0),
        ("mcp.*", "Bash", 0),
    ],
)
def test_duplicates_need_an_event_in_common(path, first, second, twice):
    groups = [hooks(matcher=matcher)["hooks"]["PreToolUse"][0] for matcher in (first, second)]
    assert problems(write(path, {"hooks": {"PreToolUse": groups}})) == ["duplicate-handler"] * twice


def test_duplicates_across_layers(sandbox, path):
    write(path, hooks())
    user = write(sandbox.codex_home / "hooks.json", hooks())
    assert (problems(path), notes(path)) == ([], ["duplicate-handler"])
    assert problems(user, path) == ["duplicate-handler"]
    user.unlink()
    write(path.with_name("config.toml"), INLINE)
    assert (problems(sandbox.project), notes(sandbox.project)) == (["duplicate-handler"], ["mixed-formats"])


def test_trust_is_a_note(sandbox):
    user = write(sandbox.codex_home / "hooks.json", hooks())
    config = write(sandbox.codex_home / "config.toml", "")
    assert (problems(user), notes(user)) == ([], ["untrusted"])
    (handler,) = find_targets(user)[0].handlers
    write(config, f"[hooks.state.'{trust_key(handler)}']\ntrusted_hash = '{trust_hash(handler)}'\n")
    assert findings(user) == []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".codex/hooks/hooks.json": hooks()}, "misplaced-file"),
        ({MANIFEST: {}, "hooks.json": hooks()}, "misplaced-file"),
        ({MANIFEST: {"hooks": "./gone.json"}}, "plugin-manifest"),
        ({MANIFEST: {"hooks": "hooks.json"}, "hooks.json": hooks()}, "plugin-manifest"),
        ({MANIFEST: "\ufeff{}", "hooks/hooks.json": hooks()}, "byte-order-mark"),
        ({MANIFEST: {"name": "a", "hooks": hooks(timeout=5000)}}, "timeout-in-milliseconds"),
    ],
)
def test_hooks_that_codex_does_not_find(sandbox, files, expected):
    for name, content in files.items():
        write(sandbox.project / name, content)
    assert problems(None) == [expected]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("project", [("project", "project", 2), ("plugin", "project/plugins/demo", 1)]),
        ("project/docs", [("project", "project", 2), ("plugin", "project/plugins/demo", 1)]),
        ("project/app", [("project", "project", 3)]),
        ("project/.codex", [("project", "project", 2)]),
        ("project/.codex/config.toml", [("project", "project", 1)]),
        ("project/plugins/demo", [("plugin", "project/plugins/demo", 1)]),
        ("project/plugins/demo/hooks/hooks.json", [("plugin", "project/plugins/demo", 1)]),
        (f"project/plugins/demo/{MANIFEST}", [("plugin", "project/plugins/demo", 1)]),
        ("project/example/hooks.json", [("file", "project/example", 1)]),
        ("home", [("home", "home/.codex", 1)]),
        ("home/.codex/hooks.json", [("home", "home/.codex", 1)]),
        ("other-home", [("home", "other-home", 1)]),
    ],
)
def test_what_a_path_means(sandbox, given, expected):
    folders = ("project/.codex", "project/app/.codex", "project/plugins/demo/hooks", "project/example")
    for folder in (*folders, "home/.codex", "other-home"):
        write(sandbox.root / folder / "hooks.json", hooks())
    for name in (
        f"project/plugins/demo/{MANIFEST}",
        "project/.claude-plugin/plugin.json",
        "other-home/auth.json",
    ):
        write(sandbox.root / name, {})
    write(sandbox.project / ".codex" / "config.toml", INLINE)
    write(sandbox.project / "docs" / "config.toml", 'title = "A site"')
    targets = find_targets(sandbox.root / given)
    found = [(each.kind, each.root.relative_to(sandbox.root).as_posix(), len(each.files)) for each in targets]
    assert found == expected


def test_a_project_inside_the_home_does_not_take_the_users_hooks_for_its_own(sandbox):
    write(sandbox.codex_home / "hooks.json", hooks())
    (sandbox.home / ".git").mkdir()
    (sandbox.home / "work").mkdir()
    with pytest.raises(HarnessError, match="has no"):
        find_targets(sandbox.home / "work")


def test_every_rule_is_documented_with_its_severity():
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `([a-z0-9-]+)` \| (error|warning|note)\b.*\| \S.* \|$", page)
    assert sorted(rows) == sorted(RULES.items())
