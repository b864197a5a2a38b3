"""Each faulty hook gets exactly one finding, whose `hookrig run` line shows the fault."""

import json
import shutil
import sys

import pytest
from checked_projects import PYTHON, ROOT, Project, hook, needs_posix, write_files

pytestmark = needs_posix

DENY = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}
DENIAL = f"echo '{json.dumps({'hookSpecificOutput': DENY})}'"
READ = "import json, sys\npayload = json.load(sys.stdin.buffer)\n"


def guard(trigger, action, **options):
    return hook("PreToolUse", f"if grep -qE '{trigger}'; then {action}; fi", matcher="Bash", **options)


# Hooks of one event do not affect each other, so each project holds many.
FAULTS = {
    "tools": {
        "ask": ("rejected-reply", guard(r"terraform\s+(apply|destroy)", DENIAL.replace("deny", "ask"))),
        "log-line": ("misread-reply", guard("kubectl delete", f"echo checking; {DENIAL}")),
        "bom": ("misread-reply", guard("rm -rf", f"printf '\\357\\273\\277'; {DENIAL}")),
        "exit-1": ("wrong-exit-code", guard("yarn add", "echo 'Use pnpm.' >&2; exit 1")),
        "no-reason": ("wrong-exit-code", guard("yarn add", "echo 'Use pnpm.'; exit 2")),
        "plain-refusal": ("ignored-output", guard("rm -rf", "echo 'BLOCKED: no'")),
        "async": ("async-decision", guard("rm -rf", DENIAL, **{"async": True})),
        "hidden-in-spaces": (
            "unquoted-path",
            hook(
                "PreToolUse",
                f"root={ROOT}\nif grep -qf $root/.codex/banned.txt 2>/dev/null; then {DENIAL}; fi",
                matcher="Bash",
                files={".codex/banned.txt": "helm uninstall\n"},
            ),
        ),
        "mcp-has-no-command": (
            "hook-crashes",
            hook("PreToolUse", READ + "payload['tool_input']['command']", matcher="mcp__.*", suffix="py"),
        ),
        "only-its-own-tool": (
            "rejected-reply",
            hook("PreToolUse", """echo '{"decision": "approve"}'""", matcher="mcp__db__query"),
        ),
        "claude-tool": (
            "payload-misread",
            hook(
                "PreToolUse",
                READ + "sys.exit(2 * (payload['tool_name'] == 'Write'))",
                matcher="Write",
                suffix="py",
            ),
        ),
        "claude-field": (
            "payload-misread",
            hook(
                "PreToolUse",
                READ + "if payload['tool_input'].get('file_path') == '.env': sys.exit(2)",
                matcher="Edit|Write",
                suffix="py",
            ),
        ),
    },
    "prompts": {
        "pasted-json": (
            "rejected-reply",
            hook(
                "UserPromptSubmit",
                READ
                + "if payload['prompt'].startswith('/deploy'):\n"
                + """    reply = '{"decision": "block", "reason": "Not %s"}' % payload['prompt']\n"""
                + "    sys.stdout.buffer.write(reply.encode())",
                suffix="py",
            ),
        ),
        "third-call": (
            "rejected-reply",
            hook(
                "UserPromptSubmit",
                'echo >> "$HOME/calls"; [ "$(wc -l < "$HOME/calls")" -lt 3 ] || echo "[hint] take a break"',
            ),
        ),
        "accents": (
            "encoding",
            hook("UserPromptSubmit", READ + "payload['cwd'].encode('ascii')", suffix="py"),
        ),
    },
    "starts": {
        "too-long": ("oversized-context", hook("SessionStart", "seq 5000", matcher="startup")),
        "relative": (
            "relative-path",
            hook("SessionStart", "echo hi", command="bash SCRIPT", matcher="clear"),
        ),
        "quietly-relative": (
            "relative-path",
            hook(
                "SessionStart", 'echo "Rules: $(cat RULES.md 2>/dev/null)"', files={"RULES.md": "Be brief."}
            ),
        ),
        "missing": ("missing-script", hook("SessionStart", command=f'bash "{ROOT}/gone.sh"')),
        "claude-variable": ("unset-variable", hook("SessionStart", 'set -u; cat "$CLAUDE_PROJECT_DIR/x"')),
        "quiet-variable": (
            "unset-variable",
            hook("SessionStart", 'cat "$CODEX_PROJECT_DIR/RULES.md" 2>/dev/null; true', matcher="fork"),
        ),
        "lost-log": ("unquoted-path", hook("SessionStart", f"r={ROOT}; (date >> $r/log) 2>/dev/null; true")),
        "or-true": (
            "swallowed-error",
            hook(
                "SessionStart",
                READ + "len(payload['transcript_path'])",
                suffix="py",
                matcher="startup",
                command=f'{PYTHON} "{ROOT}/SCRIPT" || true',
            ),
        ),
    },
    "hidden": {
        "no-module": ("hook-crashes", hook("PreCompact", "import absent_module", suffix="py")),
        "no-program": (
            "missing-program",
            hook("PreCompact", "import subprocess; subprocess.run(['absent-tool'])", suffix="py"),
        ),
        "no-file": ("hook-crashes", hook("PreCompact", "open('absent.json')", suffix="py")),
        "muted": (
            "swallowed-error",
            hook(
                "PostCompact",
                "import absent_module",
                suffix="py",
                command=f'{PYTHON} "{ROOT}/SCRIPT" 2>/dev/null || true',
            ),
        ),
        "catch-all": (
            "swallowed-error",
            hook(
                "SubagentStart",
                READ + "try: payload['agentId']\nexcept Exception as e: print(repr(e), file=sys.stderr)",
                suffix="py",
            ),
        ),
        "null-path": ("hook-crashes", hook("SessionEnd", "wc -l < null", timeout=3)),
        "empty-root": (
            "unset-variable",
            hook("SessionStart", 'cat "$CLAUDE_PROJECT_DIR/RULES.md"', matcher="clear"),
        ),
        "empty-home": (
            "unset-variable",
            hook("SessionStart", 'touch "$CODEX_HOME/sessions/hook.log"', matcher="fork"),
        ),
        "ascii-only": (
            "hook-crashes",
            hook("UserPromptSubmit", "import sys\nsys.stdin.buffer.read().decode('ascii')", suffix="py"),
        ),
    },
    "unheard": {
        "logs-around": ("misread-reply", guard("rm -rf", f"echo start; {DENIAL}; echo done")),
        "asks-the-terminal": ("hook-crashes", guard("rm -rf", "read -r answer < /dev/tty")),
        "variable-input": (
            "unset-variable",
            hook("PreToolUse", 'case "$CLAUDE_TOOL_INPUT" in *sudo*) exit 2;; esac', matcher="Bash"),
        ),
        "shell-name": (
            "payload-misread",
            hook("PermissionRequest", READ + "sys.exit(2 * (payload['tool_name'] == 'shell'))", suffix="py"),
        ),
        "exit-code": (
            "payload-misread",
            hook(
                "PostToolUse", "cat >/dev/null; : '.tool_response?.exit_code' JSON.stringify", matcher="Bash"
            ),
        ),
    },
    "stops": {
        "endless": ("endless-stop", hook("Stop", "echo 'Run the tests.' >&2; exit 2")),
        "endless-subagent": ("endless-stop", hook("SubagentStop", "echo 'More.' >&2; exit 2")),
        "chatty": ("rejected-reply", hook("Stop", "echo done")),
        "null-message": (
            "hook-crashes",
            hook("Stop", READ + "payload['last_assistant_message'].lower()", suffix="py"),
        ),
        "capped": ("hook-times-out", hook("SessionEnd", "sleep 30")),
        "holder": ("child-holds-output", hook("PreCompact", "sleep 4 &", matcher="manual")),
        "orphan": ("child-left-running", hook("Interrupt", "sleep 300 >/dev/null 2>&1 &", timeout=3)),
    },
}


@pytest.mark.parametrize("group", FAULTS)
def test_each_fault_is_found_once_and_can_be_reproduced(tmp_path, group):
    project = Project(tmp_path, {name: each for name, (_, each) in FAULTS[group].items()})
    problems = project.problems()
    assert sorted((each["hook"], each["rule"]) for each in problems) == sorted(
        (name, rule) for name, (rule, _) in FAULTS[group].items()
    )
    for finding in problems:
        assert shows(project.reproduce(finding), finding), finding


def shows(explanation, finding):
    script = "gone.sh" if finding["hook"] == "missing" else f"/{finding['hook']}."
    runs = [run for run in explanation["runs"] if script in run["command"]]
    if finding["rule"] == "endless-stop":
        assert [run["status"] for run in runs] == ["blocked"] * 3
    if finding["rule"] == "child-left-running":
        assert explanation["left_running"] == ["sleep 300"]
    if finding["hook"] == "quiet-variable":
        return (runs[0]["status"], runs[0]["entries"]) == ("completed", [])
    return explanation["exit"] == 1 and any(remark["severity"] != "note" for remark in runs[-1]["remarks"])


def test_a_database_that_overlapping_calls_find_locked(tmp_path):
    script = """import os, sqlite3, time
database = sqlite3.connect(os.path.expanduser("~/{0}.db"), timeout={0})
database.execute("BEGIN EXCLUSIVE")
time.sleep({1})"""
    hooks = {
        "impatient": hook("SessionStart", script.format(0, 0.5), suffix="py"),
        "patient": hook("SessionStart", script.format(10, 0), suffix="py"),
    }
    project = Project(tmp_path, hooks)
    (finding,) = project.problems()
    assert (finding["hook"], finding["rule"]) == ("impatient", "database-locked")
    remarks = [remark["rule"] for run in project.reproduce(finding)["runs"] for remark in run["remarks"]]
    assert set(remarks) == {"database-locked"}


def test_git_finds_no_root_in_a_project_that_is_no_repository(tmp_path):
    project = Project(tmp_path, {"rooted": hook("PreCompact", "true")})
    shutil.rmtree(project.root / ".git")
    (finding,) = project.problems()
    assert (finding["rule"], "git init" in finding["fix"]) == ("missing-script", True)
    (project.root / ".gitignore").touch()
    assert project.problems() == []


@pytest.mark.parametrize(
    ("folder", "files"),
    [("home/.codex", ["hooks.json"]), ("demo", ["hooks/hooks.json", ".codex-plugin/plugin.json"])],
)
def test_a_hook_for_every_project_that_fails_outside_a_repository(tmp_path, folder, files):
    commands = ["git log --oneline", "git log --oneline || true", "git log >/dev/null || echo No history."]
    handlers = [{"type": "command", "command": command} for command in commands]
    document = json.dumps({"hooks": {"SessionStart": [{"matcher": "clear", "hooks": handlers}]}}, indent=1)
    write_files(tmp_path / folder, dict(zip(files, [document, '{"name": "demo"}'], strict=False)))
    project = Project(tmp_path, {})
    findings = project.json("check", tmp_path / folder)["findings"]
    (finding,) = [each for each in findings if each["severity"] != "note"]
    assert (finding["rule"], finding["command"]) == ("layout-dependent", commands[0])
    assert "outside any git repository" in finding["message"]
    assert [run["status"] for run in project.reproduce(finding)["runs"]] == [
        "failed",
        "completed",
        "completed",
    ]


def test_one_script_on_several_events_is_one_finding(tmp_path):
    shared = hook("Stop", command=f'bash "{ROOT}/shared.sh"')
    hooks = {event: shared | {"event": event} for event in ("Stop", "PreCompact", "PostCompact")}
    project = Project(tmp_path, hooks, {"shared.sh": """echo '{"ok": true}'"""})
    (finding,) = project.problems()
    assert finding["rule"] == "rejected-reply"
    assert len(finding["also_at"]) == 2


def test_a_hook_that_misses_the_state_of_a_broken_one_is_not_blamed(tmp_path):
    hooks = {
        "writer": hook("SessionStart", f"r={ROOT}; echo ready > $r/state", matcher="startup"),
        "reader": hook("PreCompact", f'grep -q ready "{ROOT}/state"'),
    }
    assert [(each["hook"], each["rule"]) for each in Project(tmp_path, hooks).problems()] == [
        ("writer", "unquoted-path")
    ]


def test_a_legacy_locale_matters_once_windows_is_declared(tmp_path):
    script = READ + "open('/dev/null', 'w').write(payload['prompt'])"
    for name, windows, severity in (("posix", None, "note"), ("both", "exit 0", "warning")):
        project = Project(
            tmp_path,
            {"log": hook("UserPromptSubmit", script, suffix="py", commandWindows=windows)},
            name=name,
        )
        assert [each["severity"] for each in project.findings() if each["rule"] == "encoding"] == [severity]


def test_a_guard_behind_a_dotfile_link_is_provoked(tmp_path):
    project = Project(tmp_path, {"linked": guard("shred +-u", "echo '{oops'")})
    (project.root / ".codex/hooks").rename(tmp_path / "dotfiles")
    (project.root / ".codex/hooks").symlink_to(tmp_path / "dotfiles")
    assert [each["rule"] for each in project.problems()] == ["rejected-reply"]


def test_a_missed_budget(tmp_path):
    hooks = {
        "slow": hook("PreCompact", command="sleep 0.5", matcher="auto"),
        "quick": hook("PreCompact", command="true", matcher="auto"),
    }
    assert [
        (each["hook"], each["rule"]) for each in Project(tmp_path, hooks).problems("--budget-ms", 490)
    ] == [("slow", "over-budget")]


def test_the_codex_version_selects_the_events(tmp_path):
    project = Project(tmp_path, {"new": hook("PreModelRequest", "exit 3")})
    assert [each["rule"] for each in project.problems()] == ["needs-newer-codex"]
    (finding,) = project.problems("--codex-version", "0.177.4")
    assert finding["rule"] == "hook-crashes"
    assert project.reproduce(finding)["runs"][0]["exit_code"] == 3


SERVER = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        text = json.dumps({"context": "hello"} if message["params"].get("name") == "bad" else {})
        result = {"content": [{"type": "text", "text": text}]}
        print(json.dumps({"id": message["id"], "result": result}), flush=True)
"""


def test_mcp_tool_handlers_are_called_on_their_real_server(tmp_path):
    hooks = {
        name: hook("PreCompact", type="mcp_tool", server="demo", tool=name, input={"why": "${trigger}"})
        for name in ("good", "bad")
    }
    project = Project(tmp_path, hooks, {"server.py": SERVER})
    python = json.dumps(sys.executable)
    config = f"[mcp_servers.demo]\ncommand = {python}\nargs = ['-S', '{project.root}/server.py']\n"
    (project.root / ".codex/config.toml").write_text(config, encoding="utf-8")
    assert [(each["hook"], each["rule"]) for each in project.problems()] == [("bad", "rejected-reply")]


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs pwsh on PATH")
def test_windows_commands_run_under_powershell(tmp_path):
    script = "import sys\nprint('No.', file=sys.stderr)\nsys.exit(2)"
    windows = {
        "sound": f'py -3 "{ROOT}\\SCRIPT"; exit $LASTEXITCODE',
        "loses-exit-code": f'python "{ROOT}/SCRIPT"',
        "unquoted": 'python "$NOWHERE/SCRIPT" 2>$null; exit 0',
    }
    hooks = {
        name: hook("PreToolUse", script, suffix="py", matcher="view_image", commandWindows=command)
        for name, command in windows.items()
    }
    project = Project(tmp_path, hooks)
    problems = project.problems()
    assert [each["hook"] for each in problems] == ["loses-exit-code", "unquoted"]
    assert [run["status"] for run in project.reproduce(problems[0])["runs"]] == [
        "blocked",
        "failed",
        "completed",
    ]
