"""A false alarm is a fault: sound hooks get no error and no warning."""

import json
import shutil
import subprocess
import sys

import pytest
from checked_projects import PYTHON, ROOT, Project, git, hook, needs_posix, write_files
from our_hooks import generated_hooks

pytestmark = needs_posix

STATE = '"${CODEX_HOME:-$HOME/.codex}"'


def start(script, **options):
    return hook("SessionStart", script, matcher="clear", **options)


def test_hooks_whose_words_change_from_run_to_run(tmp_path):
    hooks = {
        "paths": start('echo "In $PWD ($(basename "$PWD")), home $HOME, files: $(ls)"'),
        "cut": start(
            'echo "$PWD is where we are, and all of this is cut at some point or other" | cut -c1-70'
        ),
        "times": start('echo "Now $(date), process $$, token $(basename "$(mktemp)")"'),
        "hash": start('echo "Key $(pwd | cksum)"; : > "$HOME/$(pwd | cksum | tr " " -)"'),
        "encoded": start('echo "Key $(pwd | base64 | tr -cd A-Za-z)"'),
        "tips": start('tips=(apples bananas); echo "Try ${tips[RANDOM % 2]}"'),
        "branch": start('echo "On $(git branch --show-current): $(git log -1 --format=%s) $(git status -s)"'),
        "subfolder": start('[ -z "$(git rev-parse --show-prefix)" ] || echo "You are in a subfolder."'),
        "example": start("""echo 'Reply like {"decision": "block"} when in doubt.'"""),
        "allowed-size": start("seq 5000", additionalContextLimit=0),
    }
    project = Project(tmp_path, hooks)
    git(project.root, "add", ".")
    git(project.root, "commit", "-qm", "First")
    assert project.problems() == []


def test_hooks_that_keep_state_or_react_to_little(tmp_path):
    hooks = {
        "begin": hook(
            "SessionStart", f'mkdir -p {STATE}/s && echo 0 > {STATE}/s/rounds; echo x > "{ROOT}/.seen"'
        ),
        "once": hook("UserPromptSubmit", f"mkdir {STATE}/s/once 2>/dev/null && echo 'Mind the style.'; true"),
        "guard": hook(
            "PreToolUse", "grep -q 'rm -rf' || exit 0; echo 'Too risky.' >&2; exit 2", matcher="Bash"
        ),
        "before": hook("PreToolUse", f"touch {STATE}/s/call", matcher="apply_patch"),
        "after": hook("PostToolUse", f'rm {STATE}/s/call && cat "{ROOT}/.seen" >/dev/null', matcher="Edit"),
        "per-session": hook("SessionStart", 'mkdir "$HOME/$(cut -d\\" -f4)"', matcher="clear"),
        "needs-start": hook("PreCompact", f"cat {STATE}/s/rounds >/dev/null"),
        "counted": hook(
            "Stop",
            f'n=$(cat {STATE}/s/rounds); [ "$n" -ge 20 ] && exit 0; echo $((n + 1)) > {STATE}/s/rounds\n'
            "echo 'Go on.' >&2; exit 2",
        ),
        "polite": hook(
            "SubagentStop", """grep -q '"stop_hook_active":true' || { echo 'Check.' >&2; exit 2; }"""
        ),
        "chime": hook("Interrupt", "sleep 0.5 >/dev/null 2>&1 &", timeout=3),
        "tmp-log": hook("PostCompact", 'cat >> "$TMPDIR/hook.log"', **{"async": True}),
    }
    assert Project(tmp_path, hooks).problems() == []


@pytest.mark.parametrize("isolation", [[], ["--isolation", "none"]])
def test_hooks_that_rely_on_installed_things(tmp_path, isolation):
    hooks = {
        "venv": start("import helper", suffix="py", command=f'"{ROOT}/.venv/bin/python" "{ROOT}/SCRIPT"'),
        "nvm": start('. "$HOME/.nvm/nvm.sh" && nvm_ready'),
        "pyenv": start("", command="managed-tool"),
        "profile": start("", command="sh ~/dotfiles/hooks/hello.sh"),
        "absolute": start("echo hi", command=f"bash {tmp_path}/project/SCRIPT"),
        "built": start("", command=f'sh "{ROOT}/dist/hook.sh"'),
    }
    if shutil.which("node"):
        hooks["node"] = start("console.log(require('greeting'))", suffix="js")
    files = {
        ".gitignore": ".venv/\nnode_modules/\ndist/\n",
        "node_modules/greeting/index.js": "module.exports = 'hello'",
        "dist/hook.sh": "echo built",
    }
    project = Project(tmp_path, hooks, files)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    write_files(next(project.root.glob(".venv/lib/*/site-packages")), {"helper.py": ""})
    profile = {
        ".nvm/nvm.sh": "nvm_ready() { true; }",
        ".pyenv/version": "3.12",
        ".pyenv/shims/managed-tool": '#!/bin/sh\ncat "$HOME/.pyenv/version"',
        "dotfiles/hooks/hello.sh": '. "$(dirname "$0")/lib.sh"',
        "dotfiles/hooks/lib.sh": "echo hello",
    }
    write_files(project.home, profile)
    (project.home / ".pyenv/shims/managed-tool").chmod(0o755)
    project.env["PATH"] = f"{project.home}/.pyenv/shims:{project.env['PATH']}"
    assert [
        each
        for each in project.findings(*isolation)
        if each["severity"] != "note" or each["rule"] == "not-checked"
    ] == []


def test_output_that_only_looks_like_a_fault(tmp_path):
    handled = """import logging, os
try: open(os.path.expanduser("~/state"))
except OSError: logging.exception("first run")"""
    hooks = {
        "data": start("""echo Decisions:; echo '{"date": "May", "decision": "use postgres"}'"""),
        "log": start("""echo '{"level": "info", "decision": "allow"}' >&2"""),
        "first-run": start(handled, suffix="py"),
        "optional": start(
            "", command=f'[ -f "{ROOT}/extra.sh" ] && bash "{ROOT}/extra.sh" 2>/dev/null || true'
        ),
        "linter": hook(
            "PostToolUse", """echo "a.js:1: Cannot find module './b'" >&2; exit 2""", matcher="Edit"
        ),
        "refusal": hook("PreToolUse", "echo 'guard: cd: stay in the project' >&2; exit 2", matcher="Edit"),
        "comment": hook("PreToolUse", "# Claude Code has tool_input.file_path.\ntrue", matcher="Edit"),
        "fallback": start("""id=${CODEX_THREAD_ID:-$(sed 's/.*"session_id":"//')}"""),
        "or-stdin": hook("PreToolUse", "input=${CLAUDE_TOOL_INPUT:-$(cat)}", matcher="Edit"),
        "chime": start(
            "import subprocess; subprocess.run(['absent-player'])",
            suffix="py",
            command=f'{PYTHON} "{ROOT}/SCRIPT" || true',
        ),
        "own-library": start(
            "import os, sys; sys.path.append(os.path.expanduser('~/lib')); import mine", suffix="py"
        ),
        "upstream": start("git rev-list --count '@{upstream}..HEAD'"),
    }
    project = Project(tmp_path, hooks)
    write_files(project.home, {"lib/mine.py": ""})
    git(project.root, "commit", "--allow-empty", "-qm", "First")
    git(project.root, "remote", "add", "fork", "https://example.invalid/x")
    git(project.root, "update-ref", "refs/remotes/fork/main", "HEAD")
    git(project.root, "branch", "--set-upstream-to", "fork/main")
    assert project.problems() == []


def test_what_isolation_withholds_is_a_note(tmp_path):
    hooks = {
        "dotenv": start(f'set -e; . "{ROOT}/.env"'),
        "token": start("import os; os.environ['CHAT_TOKEN']", suffix="py"),
        "folder": start(f'cat "{ROOT}/secrets/chat.txt"'),
    }
    findings = Project(
        tmp_path, hooks, {".env": "A=1", "secrets/chat.txt": "", ".gitignore": ".env"}
    ).findings()
    assert {each["severity"] for each in findings} == {"note"}
    assert [each["hook"] for each in findings if each["rule"] == "not-checked"] == [
        "dotenv",
        "token",
        "folder",
    ]


def test_a_codex_home_and_a_plugin(tmp_path):
    def document(command):
        return json.dumps({"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": command}]}]}})

    project = Project(tmp_path, {})
    script = 'git rev-parse --git-dir || exit 0; git log && touch "$HOME/seen"'
    write_files(project.home / ".codex", {"hooks.json": document("sh ~/.codex/a/x.sh"), "a/x.sh": script})
    plugin = {
        ".codex-plugin/plugin.json": '{"name": "demo"}',
        "hooks/hooks.json": document(f'{PYTHON} "${{PLUGIN_ROOT}}/x.py"'),
        "x.py": "import os; open(os.environ['PLUGIN_DATA'] + '/log', 'w')",
    }
    write_files(tmp_path / "demo", plugin)
    for path in (project.home / ".codex", tmp_path / "demo"):
        report = project.json("check", path)
        assert report["exit"] == 0 and report["runs"] > 8, report


def test_our_own_packs(tmp_path):
    project = Project(tmp_path, {})
    write_files(project.home / ".codex", {"hooks.json": json.dumps(generated_hooks("sophia"))})
    report = project.json("check", project.home / ".codex")
    assert report["exit"] == 0 and report["runs"] > 8, report
