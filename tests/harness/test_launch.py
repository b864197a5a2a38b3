import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from process_ends import assert_ends
from python_hooks import python_handler, python_hooks

from hookrig.generator.handlers import Handler
from hookrig.harness import launch

pytestmark = pytest.mark.hookrig(engine="replay")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")

HANDLER = Handler(
    "Stop", "command", Path("hooks.json"), 1, 0, 0, None, 5, "./unix", "& 'C:\\My Hooks\\run.exe' a"
)


def stop_hook(command, **fields):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command, **fields}]}]}}


@pytest.mark.parametrize(
    ("installed", "shell"),
    [
        ({"pwsh": "C:/pwsh.exe", "powershell": "C:/ps.exe"}, "C:/pwsh.exe"),
        ({"powershell": "C:/ps.exe"}, "C:/ps.exe"),
    ],
)
def test_windows_hands_its_own_command_to_powershell(fp, monkeypatch, tmp_path, installed, shell):
    monkeypatch.setattr(launch.shutil, "which", installed.get)
    fp.register([shell, "-NoProfile", "-Command", "& 'C:\\My Hooks\\run.exe' a"], stdout=b"{}\r\n")

    output = launch.launch(launch.shell_argv(HANDLER, windows=True), b"", tmp_path, {}, 30)

    assert (output.exit_code, output.stdout) == (0, "{}\r\n")


def test_windows_falls_back_on_the_plain_command():
    assert launch.shell_argv(replace(HANDLER, command_windows=None), windows=True)[-1] == "./unix"


def test_stdin_is_compact_unescaped_utf8_with_no_line_end(hookrig):
    handler = python_handler("")
    code = "import sys; open('stdin', 'wb').write(sys.stdin.buffer.read())"
    hookrig.argv = lambda handler: [sys.executable, "-c", code]
    hookrig.load({"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}}).prompt("perché 你好")
    stdin = (hookrig.sandbox.cwd / "stdin").read_bytes()
    assert stdin.startswith(b'{"session_id":"')
    assert stdin.endswith('"prompt":"perché 你好"}'.encode())


def test_the_handlers_of_an_event_run_at_once(hookrig):
    def meets(own, other):
        return python_handler(
            f"open('{own}', 'w').close()\nwhile not os.path.exists('{other}'): pass", timeout=30
        )

    result = hookrig.load({"hooks": {"Stop": [{"hooks": [meets("a", "b"), meets("b", "a")]}]}}).stop()
    assert [run.status for run in result.runs] == ["completed", "completed"]


@posix
def test_a_timeout_kills_the_whole_process_group(hookrig):
    result = hookrig.load(stop_hook("trap '' TERM; sleep 600 & echo $! > child; wait", timeout=3)).stop()
    assert result.runs[0].entries == [("error", "the hook timed out after 3 s")]
    with suppress(psutil.NoSuchProcess):
        assert_ends(psutil.Process(int((hookrig.sandbox.cwd / "child").read_text())))


def test_a_hook_may_leave_a_large_input_unread(hookrig):
    hooks = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo hi"}]}]}}
    assert hookrig.load(hooks).prompt("x" * 5_000_000).context == "hi"


def test_endless_output_is_cut_off(hookrig):
    [run] = hookrig.load(python_hooks(Stop="while True: os.write(1, b'x' * 65536)")).stop().runs
    assert run.entries == [("error", "the hook wrote more than 32 MiB and was killed")]


@posix
def test_a_command_with_a_nul_fails_without_crashing(hookrig):
    assert hookrig.load(stop_hook("echo \0")).stop().failed
