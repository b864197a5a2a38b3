import difflib
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookrig.generator.events import EVENTS
from hookrig.generator.handlers import Handler
from hookrig.harness import LAYOUTS, create_sandbox
from hookrig.harness.contract import judge
from hookrig.harness.launch import Output
from hookrig.harness.normalise import normalise
from hookrig.harness.patches import PatchError, apply_patch

WORDS = st.sampled_from(
    [
        *("continue", "stopReason", "systemMessage", "decision", "reason", "hookSpecificOutput", "behavior"),
        *(
            "hookEventName",
            "additionalContext",
            "permissionDecision",
            "updatedInput",
            "block",
            "allow",
            "deny",
        ),
        "PreToolUse",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | WORDS | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
)
PATCH_LINES = st.sampled_from(
    [
        *(
            "*** Add File: b",
            "*** Update File: a",
            "*** Delete File: a",
            "*** Move to: c",
            "*** Add File: ../x",
        ),
        *(
            "*** Add File: \0",
            "*** Update File: .git",
            "*** End of File",
            "@@",
            "@@ one",
            "+new",
            "-one",
            " two",
            "",
        ),
    ]
)


@given(st.sampled_from(list(EVENTS)), VALUES.map(json.dumps) | st.text(), st.sampled_from([0, 0, 0, 1, 2]))
def test_any_output_gets_a_verdict_and_each_failure_a_cause(event, stdout, exit_code):
    verdict = judge(Handler(event, "command", Path(), 1, 0, 0, None, 5), Output(exit_code, stdout))
    assert (verdict.status == "failed") == bool(verdict.cause)


@given(st.lists(PATCH_LINES, max_size=8))
def test_any_patch_is_refused_or_stays_inside_the_project(lines):
    with tempfile.TemporaryDirectory() as root:
        sandbox = create_sandbox(Path(root))
        (sandbox.project / "a").write_bytes(b"one\ntwo\n")
        before = sandbox.file_states()
        try:
            apply_patch("\n".join(["*** Begin Patch", *lines, "*** End Patch"]), sandbox)
        except PatchError as error:
            assert str(error)
        assert all(path.is_relative_to(sandbox.project) for path in sandbox.written_since(before))


@given(*[st.lists(st.sampled_from(["a", "b", " b", "", "é"]), min_size=1, max_size=8)] * 2)
def test_a_diff_of_two_files_turns_one_into_the_other(old, new):
    hunk = [line[0] + line[2:] for line in difflib.ndiff(old, new) if line[0] != "?"]
    with tempfile.TemporaryDirectory() as root:
        sandbox = create_sandbox(Path(root))
        (sandbox.project / "a").write_bytes("\n".join([*old, ""]).encode())
        apply_patch(
            "\n".join(["*** Begin Patch", "*** Update File: a", "@@", *hunk, "*** End Patch"]), sandbox
        )
        assert (sandbox.project / "a").read_bytes().decode() == "\n".join([*new, ""])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_paths_ids_times_and_line_ends_are_the_same_in_every_layout(tmp_path, layout):
    sandbox = create_sandbox(tmp_path, layout)
    text = (
        f"{sandbox.cwd} {sandbox.project}\\src\\a.py {json.dumps(str(sandbox.codex_home / 'x'))}\r\n"
        f"{sandbox.home.resolve()}/y 01a2d598-1cb9-74f3-81a2-9bb495e04233 2027-01-02T08:50:45.628Z"
    )
    assert normalise(text, sandbox) == '<project> <project>/src/a.py "<codex_home>/x"\n<home>/y <id> <time>'
