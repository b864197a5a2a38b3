"""Lint's reading of command lines, each verdict confirmed by a real shell."""

import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lint_projects import POSIX, add_scripts, findings, hooks, notes, problems, use_sandbox, write
from shells import run_in_shell

from hookrig.generator.handlers import Handler
from hookrig.generator.quoting import posix_command
from hookrig.harness.lint.commands import command_faults
from hookrig.harness.lint.shell_syntax import parse_shell
from hookrig.harness.plugin_layout import plugin_variables, with_plugin_variables
from hookrig.harness.sandbox import create_sandbox
from hookrig.harness.targets import Target, find_targets

pytestmark = pytest.mark.skipif(not POSIX or not shutil.which("git"), reason="needs a POSIX shell and git")

TOP = "$(git rev-parse --show-toplevel)"

SOUND = [
    f'python3 "{TOP}/hooks/ok.py"',
    f'python3 -I -X utf8 "{TOP}"/hooks/ok.py --log out/new.py',
    f'"{TOP}/hooks/two words.sh"',
    f'"{TOP}"/hooks/two\\ words.sh',
    'sh "`git rev-parse --show-toplevel`/hooks/plain.sh"',
    f'cd "{TOP}" && ./hooks/ok.sh',
    f'cd -- "{TOP}/hooks" || exit 0; sh plain.sh',
    f'(cd "{TOP}" && sh hooks/ok.sh)',
    f'root={TOP}; exec sh "$root/hooks/ok.sh"',
    'ROOT="$(git rev-parse --show-toplevel 2>/dev/null || pwd)"; "${ROOT}/hooks/ok.sh"',
    f'export A={TOP}; env B="$A" sh -c \'"$B/hooks/ok.sh"\'',
    f"bash -c 'sh \"{TOP}/hooks/ok.sh\"'",
    f'bash -c \'sh "$0"\' "{TOP}/hooks/ok.sh"',
    f'sh "${{CLAUDE_PROJECT_DIR:-{TOP}}}/hooks/ok.sh"',
    f': "${{CLAUDE_PROJECT_DIR:={TOP}}}"; sh "$CLAUDE_PROJECT_DIR/hooks/ok.sh"',
    f'r="$CLAUDE_PROJECT_DIR"; [ -n "$r" ] || r={TOP}; sh "$r/hooks/ok.sh"',
    f'r="$PLUGIN_ROOT"; if [ -z "$r" ]; then r={TOP}; fi; sh "$r/hooks/ok.sh"',
    f'if [ -n "$CLAUDE_PROJECT_DIR" ]; then "$CLAUDE_PROJECT_DIR/ok.sh"; else "{TOP}/hooks/ok.sh"; fi',
    f'. ~/.nvm/nvm.sh 2>/dev/null; sh "{TOP}/hooks/ok.sh"',
    f'[ -x "{TOP}/hooks/local.sh" ] && "{TOP}/hooks/local.sh"; echo ran',
    f'"{TOP}/.venv/bin/python" "{TOP}/hooks/ok.py" || python3 "{TOP}/hooks/ok.py"',
    f'for f in "{TOP}"/hooks/ok.s*; do sh "$f"; done',
    'd=$PWD; while [ ! -d "$d/hooks" ]; do d=$(dirname "$d"); done; sh "$d/hooks/ok.sh"',
    f"[[ -f {TOP}/hooks/ok.sh && -d $HOME ]] && echo ran",
    f'run="sh -e"; $run "{TOP}/hooks/ok.sh"',
    'run="/bin/sh -e"; $run ~/.codex/hooks/ok.sh',
    "sh ~/.codex/hooks/ok.sh 2>&1 </dev/null",
    '"$HOME"/.codex/hooks/ok.sh',
    'sh "${CODEX_HOME:-$HOME/.codex}/hooks/ok.sh"',
    'sh "${CODEX_HOME:-"$HOME/.codex"}"/hooks/ok.sh',
    "python3 -c \"print('ran'); x = 'a/b.py'\" a/b.py",
    "python3 -m json.tool --help >/dev/null; echo ran",
    "awk 'BEGIN { print \"ran\" $CLAUDE_PROJECT_DIR }'",
    "echo ran \\$CLAUDE_PROJECT_DIR $HOME # it's a comment",
    "printf '%s\\n' \"ran $(date +%Y%m%d) $((1 + 2))\"",
    "cat <<EOF\nran (it's fine)\nEOF",
    "case a in a) echo ran ;; esac",
    "f() { echo ran; }; f",
    "command -v no-such-tool >/dev/null && no-such-tool; echo ran",
    'echo a | while read -r line; do echo "ran $line"; done',
    'echo "ran $MY_TOKEN"',
    f'declare -r root="{TOP}"; sh "$root/hooks/ok.sh"',
    f'cat >"$HOME/run.sh" <"{TOP}/hooks/ok.sh"; sh "$HOME/run.sh"',
    'mkdir -p "$HOME/new" && cp ~/.codex/hooks/ok.sh "$HOME/new/" && "$HOME/new/ok.sh"',
]
FAULTY = [
    ("missing-script", f'python3 "{TOP}/hooks/gone.py"'),
    ("missing-script", "python3 /no/such/hook.py || true"),
    ("missing-script", "/no/such/venv/bin/python -c 'print(\"ran\")'"),
    ("missing-script", "env A=1 sh ~/.codex/hooks/gone.sh"),
    ("missing-script", f'cd "{TOP}" && sh ok.sh'),
    ("missing-script", "sh hooks/gone.sh"),
    ("missing-script", f"bash -lc 'sh \"{TOP}/gone\"'"),
    ("missing-script", f'command -v python3 >/dev/null && python3 "{TOP}/hooks/gone.py"'),
    ("missing-program", "gone.py"),
    ("relative-path", "python3 hooks/ok.py"),
    ("relative-path", "./hooks/ok.sh"),
    ("relative-path", 'sh "$PWD/hooks/ok.sh"'),
    ("relative-path", 'sh "$(pwd)/hooks/ok.sh"'),
    ("relative-path", 'sh "${CLAUDE_PROJECT_DIR:-.}/hooks/ok.sh"'),
    ("relative-path", "cd hooks && sh ok.sh"),
    ("relative-path", "[ -f hooks/ok.sh ] && sh hooks/ok.sh"),
    ("relative-path", f'(cd "{TOP}"); sh hooks/ok.sh'),
    ("unquoted-path", f"python3 {TOP}/hooks/ok.py"),
    ("unquoted-path", "sh $HOME/.codex/hooks/ok.sh"),
    ("unquoted-path", "sh ${CODEX_HOME:-$HOME/.codex}/hooks/ok.sh"),
    ("unquoted-path", f'r="{TOP}"; sh $r/hooks/ok.sh'),
    ("unquoted-path", f"cd {TOP} && sh hooks/ok.sh"),
    ("unquoted-path", f'sh "{TOP}"/hooks/two words.sh'),
    ("unquoted-path", f'bash -c "sh {TOP}/hooks/ok.sh"'),
    ("unexpanded-path", 'sh "~/.codex/hooks/ok.sh"'),
    ("unexpanded-path", "sh '$HOME/.codex/hooks/ok.sh'"),
    ("unset-variable", 'sh "$CLAUDE_PROJECT_DIR"/hooks/ok.sh'),
    ("unset-variable", '[ -f "$CLAUDE_PROJECT_DIR/hooks/ok.sh" ] && sh "$CLAUDE_PROJECT_DIR/hooks/ok.sh"'),
    ("unset-variable", 'r="$CLAUDE_PROJECT_DIR"; sh "$r/hooks/ok.sh"'),
    ("unset-variable", 'sh "${PLUGIN_ROOT}/hooks/ok.sh"'),
    ("unset-variable", 'sh "$MY_HOOKS_FOLDER/ok.sh"'),
    ("unset-variable", 'sh "$CODEX_HOME/hooks/ok.sh"'),
    ("unset-variable", 'sh "$CLAUDE_FILE_PATHS"'),
    ("not-executable", f'"{TOP}/hooks/plain.sh"'),
    ("not-executable", f'"{TOP}/hooks"'),
    ("broken-shebang", f'"{TOP}/hooks/crlf.sh"'),
    ("broken-shebang", f'"{TOP}/hooks/moved.py"'),
    ("broken-shebang", f'"{TOP}/hooks/bare.py"'),
    ("shell-syntax", "echo ran it's late"),
    ("shell-syntax", 'echo "ran'),
    ("shell-syntax", "echo ran (twice)"),
    ("shell-syntax", "echo\xa0ran"),
    ("shell-syntax", "sh “/bin/ok.sh”"),
    ("shell-syntax", "echo ran $(date"),
    ("windows-only-command", "python C:\\Users\\me\\hook.py"),
    ("windows-only-command", "& 'C:\\Python\\python.exe' hook.py"),
]
SOUND_WINDOWS = [
    f'python3 "{TOP}/hooks/ok.py"',
    f'& "{TOP}/hooks/ok.ps1"',
    "& 'python3' \"$HOME/.codex/hooks/ok.py\"; exit $LASTEXITCODE",
    "$r = git rev-parse --show-toplevel 2>$null; if ($r) { & (Join-Path $r 'hooks/ok.ps1') }",
    "$env:MODE = 'x'; 'ran' | Write-Output; Write-Output '100%DONE% $5'",
    'try { Write-Output "ran `"$env:PATH`"" } catch { "$_" }',
    "@{a='ran'; b='x'} | ConvertTo-Json",
    "foreach ($word in 'ran', 'x') { $word }",
]
FAULTY_WINDOWS = [
    ("windows-command", f'"python3" "{TOP}/hooks/ok.py"'),
    ("windows-command", f'"{TOP}/hooks/ok.ps1"'),
    ("windows-command", "$HOME/.codex/hooks/ok.ps1"),
    ("windows-command", 'python3 "%USERPROFILE%/.codex/hooks/ok.py"'),
    ("windows-command", 'python3 "$USERPROFILE/.codex/hooks/ok.py"'),
    ("windows-command", f'MODE=x python3 "{TOP}/hooks/ok.py"'),
    ("windows-command", f'call python3 "{TOP}/hooks/ok.py"'),
    ("windows-command", "if [ -d . ]; then echo ran; fi"),
    ("windows-command", 'python3 "${CODEX_HOME:-$HOME/.codex}/hooks/ok.py"'),
    ("windows-command", "pwsh -NoProfile -Command \"$r = 'ran'; Write-Output $r\""),
    ("unset-variable", 'python3 "$env:CLAUDE_PROJECT_DIR/hooks/ok.py"'),
    ("relative-path", "python3 hooks\\ok.py"),
    ("missing-script", f'python3 "{TOP}\\hooks\\gone.py"'),
]


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    """Spaces in every path, no CODEX_HOME, and Codex started in a subfolder."""
    made = use_sandbox(monkeypatch, create_sandbox(tmp_path, "spaces"))
    add_scripts(made.project / "hooks")
    add_scripts(made.codex_home / "hooks")
    (made.project / "src").mkdir()
    del made.env["CODEX_HOME"]
    return replace(made, cwd=made.project / "src")


def declare(sandbox, *arguments, **fields):
    return write(sandbox.project / ".codex" / "hooks.json", hooks(*arguments, **fields))


def runs(shell, command, sandbox):
    # A printed path may hold these letters too, as in a user's name.
    return bool(re.search(rb"\bran\b", run_in_shell(shell, command, sandbox).stdout))


@pytest.mark.parametrize("command", SOUND)
def test_a_command_that_works_is_no_problem(sandbox, command):
    assert problems(declare(sandbox, command)) == []
    assert runs("bash", command, sandbox)


@pytest.mark.parametrize(("rule", "command"), FAULTY)
def test_a_command_that_fails_is_one_problem(sandbox, rule, command):
    assert problems(declare(sandbox, command)) == [rule]
    assert not runs("bash", command, sandbox)


@pytest.mark.parametrize(
    "command", ["echo a & disown", "MODE=x; export MODE", "declare -r MODE=x", "echo a | rg -q a"]
)
def test_a_hook_needs_no_program_on_path_for_these(sandbox, monkeypatch, command):
    monkeypatch.setenv("PATH", str(sandbox.temp))
    assert "missing-program" not in notes(declare(sandbox, command))
    assert "missing-program" in notes(declare(sandbox, f"{command}; no-such-tool"))


def test_a_windows_program_is_fine_where_wsl_offers_it(sandbox, monkeypatch):
    monkeypatch.setenv("PATH", str(sandbox.temp))
    path = declare(sandbox, "powershell.exe -c '[console]::beep()'")
    assert problems(path) == ["windows-only-command"]
    write(sandbox.temp / "powershell.exe", "#!/bin/sh\n").chmod(0o755)
    assert problems(path) == []


def test_a_variable_may_come_from_the_homes_dotenv(sandbox):
    path = declare(sandbox, 'sh "$MY_HOOKS_FOLDER/ok.sh"')
    write(sandbox.codex_home / ".env", "NOT_MY_HOOKS_FOLDER=/a\n")
    assert problems(path) == ["unset-variable"]
    write(sandbox.codex_home / ".env", "A=1\nexport MY_HOOKS_FOLDER=/a\n")
    assert problems(path) == []


@pytest.mark.parametrize("name", ["CODEX_HOME", "MY_SETTING"])
def test_the_fix_for_a_windows_command_is_not_written_for_sh(sandbox, name):
    (finding,) = findings(declare(sandbox, commandWindows=f'Write-Output "$env:{name}"'))
    assert finding.rule.endswith("-variable") and ":-" not in finding.fix


@pytest.mark.parametrize("command", SOUND_WINDOWS)
def test_a_windows_command_that_works_is_no_problem(sandbox, command):
    assert problems(declare(sandbox, commandWindows=command)) == []
    assert runs("pwsh", command, sandbox)


@pytest.mark.parametrize(("rule", "command"), FAULTY_WINDOWS)
def test_a_windows_command_that_fails_is_one_problem(sandbox, rule, command):
    assert problems(declare(sandbox, commandWindows=command)) == [rule]
    assert not runs("pwsh", command, sandbox)


@pytest.mark.parametrize(
    "command", ["sh hooks/ok.sh", "sh $HOME/.codex/hooks/ok.sh", f"sh {TOP}/hooks/ok.sh"]
)
def test_the_fix_works(sandbox, command):
    (finding,) = [finding for finding in findings(declare(sandbox, command)) if finding.is_problem]
    mended = "sh " + finding.fix.removeprefix("Write ").removesuffix(".")
    assert problems(declare(sandbox, mended)) == []
    assert runs("bash", mended, sandbox)


@pytest.mark.parametrize(
    ("expected", "command"),
    [
        ([], 'sh "${PLUGIN_ROOT}/hooks/ok.sh"'),
        ([], "sh '${CLAUDE_PLUGIN_ROOT}/hooks/ok.sh'"),
        ([], 'sh "${PLUGIN_ROOT:-$CLAUDE_PLUGIN_ROOT}/hooks/ok.sh" "$PLUGIN_DATA/state.sh"'),
        ([], 'sh "${CODEX_PLUGIN_ROOT:-$PLUGIN_ROOT}/hooks/ok.sh"'),
        ([], 'cd "$PLUGIN_ROOT" && sh hooks/ok.sh'),
        (["unquoted-path"], "sh ${PLUGIN_ROOT}/hooks/ok.sh"),
        (["unquoted-path"], "sh -c 'sh ${PLUGIN_ROOT}/hooks/ok.sh'"),
        (["missing-script"], 'sh "${PLUGIN_ROOT}/ok.sh"'),
        (["relative-path"], "sh ./hooks/ok.sh"),
        (["unset-variable"], 'sh "${CODEX_PLUGIN_ROOT}/hooks/ok.sh"'),
    ],
)
def test_plugin_commands(sandbox, expected, command):
    root = sandbox.root / "my plugin"
    write(root / ".codex-plugin" / "plugin.json", {"name": "demo"})
    write(root / "hooks" / "hooks.json", hooks(command))
    add_scripts(root / "hooks")
    assert problems(root) == expected
    variables = plugin_variables(root, sandbox.temp)
    sandbox.env.update(variables)
    handler = with_plugin_variables(find_targets(root)[0].handlers[0], variables)
    assert runs("bash", handler.command, sandbox) == (not expected)


def test_a_home_hook_may_use_a_projects_script_if_it_tests_for_it(sandbox):
    path = sandbox.codex_home / "hooks.json"
    assert problems(write(path, hooks("sh scripts/check.sh"))) == ["relative-path"]
    assert problems(write(path, hooks("test -f scripts/check.sh && sh scripts/check.sh"))) == []
    assert problems(write(path, hooks(f'sh "{TOP}/scripts/check.sh"'))) == []


def test_what_a_fresh_checkout_lacks_is_only_a_note(sandbox):
    path = declare(sandbox, f'"{TOP}/node_modules/.bin/tsx" "{TOP}/dist/hook.js"; tool-from-elsewhere')
    assert problems(path) == []
    assert {"missing-script", "missing-program"} <= set(notes(path))
    (sandbox.project / "dist").mkdir()
    assert problems(path) == ["missing-script"]


def test_a_template_is_judged_by_the_scripts_beside_it(sandbox):
    add_scripts(sandbox.project / "template" / "scripts")
    path = sandbox.project / "template" / "hooks.json"
    assert problems(write(path, hooks("sh ~/.codex/scripts/ok.sh"))) == []
    assert problems(write(path, hooks("sh ~/.codex/scripts/gone.sh"))) == ["missing-script"]


def test_windows_support_is_a_note_until_the_set_declares_it(sandbox):
    document = hooks(f'"{TOP}/hooks/ok.sh"')
    path = write(sandbox.project / ".codex" / "hooks.json", document)
    assert (problems(path), notes(path)) == ([], ["no-windows-command"])
    document["hooks"] |= hooks(event="Stop", commandWindows="echo hi")["hooks"]
    assert problems(write(path, document)) == ["no-windows-command"]


def test_powershell_loses_exit_status_2(sandbox):
    command = f'python3 "{TOP}/hooks/guard.py"'
    mended = f"{command}; exit $LASTEXITCODE"
    assert problems(declare(sandbox, command, commandWindows=command)) == ["windows-exit-code"]
    assert problems(declare(sandbox, command, commandWindows=mended)) == []
    assert [run_in_shell("pwsh", line, sandbox).returncode for line in (command, mended)] == [1, 2]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1, max_size=4))
def test_quoted_words_read_back_unchanged(words):
    (command,) = parse_shell(posix_command(["program", *words]))
    assert [word.literal for word in command.words] == ["program", *words]


PIECES = [
    *" \n\"'`\\$(){}[]<>|&;=~/#%\0*",
    "$(",
    "${",
    ":-",
    "sh -c ",
    "cd ",
    "env ",
    "a",
    "a=",
    "HOME",
    ".py",
    "uv run ",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), min_size=30, max_size=30))
def test_any_line_gets_well_formed_faults(tmp_path_factory, lines):
    root = tmp_path_factory.getbasetemp()
    for line in lines:
        handler = Handler("Stop", "command", root / ".codex" / "hooks.json", 1, 0, 0, None, 1, line, line)
        for key, fault in command_faults(handler, Target("project", root, [])):
            assert key in ("command", "commandWindows")
            assert (fault.message + fault.fix).isascii()
