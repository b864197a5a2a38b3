import os
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from our_hooks import generated_hooks

from hookrig.hooks.sophia.instructions import CUT_NOTICE, load_instructions

pytestmark = pytest.mark.hookrig(layouts=["subfolder"])


def start(hookrig):
    return hookrig.load(generated_hooks()).start()


def test_nothing_is_said_without_instructions(hookrig):
    assert [(run.status, run.entries) for run in start(hookrig).runs] == [("completed", [])]


def test_a_long_file_is_cut_at_a_line_and_named_while_short_ones_stay_whole(hookrig):
    long = hookrig.sandbox.project / "AGENTS.md"
    long.write_bytes("".join(f"规则 {number}: 不要提交密钥。\n" for number in range(900)).encode())
    (hookrig.sandbox.cwd / "AGENTS.md").write_bytes(b"The nearest rule.")
    context = start(hookrig).context
    assert 9_000 < len(context.encode()) < 10_000
    assert context.endswith(f"The nearest rule.\n\n{CUT_NOTICE}{long}")
    assert all(line.endswith("。") for line in context.splitlines() if line.startswith("规"))


def test_a_bom_and_crlf_change_nothing(hookrig):
    file = hookrig.sandbox.project / "AGENTS.md"
    file.write_bytes("Qualità\nprima di tutto\n".encode())
    clean = start(hookrig)
    file.write_bytes("Qualità\r\nprima di tutto\r\n".encode("utf-8-sig"))
    saved_on_windows = start(hookrig)
    assert (saved_on_windows.context, saved_on_windows.warnings) == (clean.context, "")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_file_that_is_not_utf8_is_named(hookrig, encoding):
    file = hookrig.sandbox.project / "AGENTS.md"
    file.write_bytes("Qualità prima di tutto\n".encode(encoding))
    result = start(hookrig)
    assert str(file) in result.warnings and "Save as UTF-8" in result.warnings
    assert "\0" not in result.context


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_passed_over(hookrig):
    os.mkfifo(hookrig.sandbox.project / "AGENTS.override.md")
    (hookrig.sandbox.project / "AGENTS.md").write_bytes(b"The real rules.")
    assert "The real rules." in start(hookrig).context


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "é", "分\n", "😀 "]), st.integers(1, 2_000)), min_size=3, max_size=3
    )
)
def test_every_file_is_whole_or_named_as_cut(hookrig, monkeypatch, contents):
    sandbox = hookrig.sandbox
    monkeypatch.setenv("CODEX_HOME", str(sandbox.codex_home))
    folders = (sandbox.codex_home, sandbox.project, sandbox.cwd)
    files = {
        folder / "AGENTS.md": unit * count + "."
        for folder, (unit, count) in zip(folders, contents, strict=True)
    }
    for path, text in files.items():
        path.write_bytes(text.encode())
    context = load_instructions({"cwd": str(sandbox.cwd)})["hookSpecificOutput"]["additionalContext"]
    assert len(context.encode()) < 10_000
    cut = re.split(", ", context.partition(CUT_NOTICE)[2])
    for path, text in files.items():
        assert (f"## {path}\n{text}" in context) != (str(path) in cut)
