import json
import os
import shutil
import sys
import uuid

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from journal_threads import Thread, thread_fixture  # noqa: F401

from hookrig.hooks import rollout_calls
from hookrig.hooks.rollout_calls import calls_since, parse_call
from hookrig.hooks.rollouts import RolloutError, find_rollout

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def test_an_id_finds_its_own_rollout_and_not_the_newest(thread):
    Thread(thread.root, cwd=str(thread.root / "other"))
    rollout = find_rollout(thread.id)
    assert (rollout.thread_id, rollout.project) == (thread.id, str(thread.project))
    assert thread.rollout.samefile(rollout.path)


@pytest.mark.parametrize(
    ("thread_id", "reason"),
    [
        (None, "missing"),
        ("", "missing"),
        (7, "malformed"),
        ("../../../etc", "malformed"),
        ("0123456g-0000-0000-0000-000000000000", "malformed"),
        ("01234567-0000-0000-0000-000000000000", "has no rollout"),
    ],
)
def test_a_bad_id_is_refused_with_the_reason(thread, thread_id, reason):
    with pytest.raises(RolloutError, match=reason):
        find_rollout(thread_id)


def test_an_archived_rollout_is_found_but_two_copies_are_ambiguous(thread):
    archive = thread.root / "codex/archived_sessions"
    archive.mkdir()
    shutil.copy(thread.rollout, archive)
    with pytest.raises(RolloutError, match="ambiguous"):
        find_rollout(thread.id)
    thread.rollout.unlink()
    assert "archived_sessions" in find_rollout(thread.id).path


def test_a_compressed_rollout_is_read(thread):
    compressed = thread.rollout.with_suffix(".jsonl.zst")
    compressed.write_bytes(zstd.compress(thread.rollout.read_bytes()))
    assert find_rollout(thread.id).path.endswith(".jsonl")
    thread.rollout.unlink()
    assert find_rollout(thread.id).project == str(thread.project)
    compressed.write_bytes(b"not zstd")
    with pytest.raises(RolloutError, match="session_meta"):
        find_rollout(thread.id)


ONE, TWO, THREE = (str(uuid.UUID(int=number)) for number in (1, 2, 3))


def after(file_id):
    return {"history_base": {"thread_id": file_id, "end_byte_offset": 1}}


def test_the_files_that_reverts_leave_are_one_thread(thread):
    reverts = [after(thread.id), after(ONE), after(thread.id), {}]
    for number, header in enumerate(reverts, 1):
        Thread(thread.root, thread.id, str(uuid.UUID(int=number)), **header)
        assert thread.rollout.samefile(find_rollout(thread.id).path)


def test_a_fork_can_be_reverted_into_its_parents_history(thread):
    fork = thread.fork()
    Thread(thread.root, fork.id, ONE, forked_from_id=thread.id, **after(THREE))
    assert fork.rollout.samefile(find_rollout(fork.id).path)


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        (after(THREE), "ambiguous"),
        (after(TWO), "ambiguous"),
        ({"cwd": os.path.abspath("elsewhere")}, "ambiguous"),
        ({"forked_from_id": THREE}, "ambiguous"),
        ({"id": THREE}, "belongs to thread"),
    ],
    ids=["missing link", "circle", "other project", "other parent", "other thread"],
)
def test_files_that_only_look_like_reverts_are_refused(thread, first, reason):
    Thread(thread.root, thread.id, ONE, **first)
    Thread(thread.root, thread.id, TWO, **after(ONE))
    with pytest.raises(RolloutError, match=reason):
        find_rollout(thread.id)


@pytest.mark.parametrize(
    ("header", "reason"),
    [({"id": "another"}, "belongs to thread another"), ({"cwd": "relative"}, "no absolute project")],
)
def test_the_first_record_has_the_last_word(thread, header, reason):
    with pytest.raises(RolloutError, match=reason):
        find_rollout(Thread(thread.root, **header).id)


@pytest.mark.parametrize(
    "content", [b"", b"[]\n", b"\xff\xfe{", b'{"type":"session_meta"}\n', b"[" * 100_000], ids=len
)
def test_a_damaged_first_record_is_refused(thread, content):
    thread.rollout.write_bytes(content)
    with pytest.raises(RolloutError, match="session_meta"):
        find_rollout(thread.id)


def test_a_half_written_record_is_read_once_it_is_whole(thread):
    start = thread.rollout.stat().st_size
    thread.finish({"tool_use_id": "c1", "tool_input": {"command": "make"}}, 2)
    whole = thread.rollout.read_bytes()
    thread.rollout.write_bytes(whole[:-20])
    assert calls_since(str(thread.rollout), start) == ([], start)
    thread.rollout.write_bytes(whole)
    (call,), end = calls_since(str(thread.rollout), start)
    assert (call.subject, call.exit_code, end) == ("make", 2, len(whole))


def test_only_the_ends_of_a_huge_gap_are_read(thread, monkeypatch):
    monkeypatch.setattr(rollout_calls, "MAX_NEW_BYTES", 4000)
    monkeypatch.setattr(rollout_calls, "WINDOW_BYTES", 1000)
    for name in ("first", "middle", "last"):
        thread.write("response_item", {"padding": "x" * 3000 * (name != "first")})
        thread.finish({"tool_use_id": name, "tool_input": {"command": "make"}})
    calls, end = calls_since(str(thread.rollout), 0)
    assert ([call.id for call in calls], end) == (["first", "last"], thread.rollout.stat().st_size)


def item_line(**item):
    return json.dumps({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}).encode()


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="/\\\0:."), min_size=1), max_size=3))
def test_a_folder_url_gives_back_the_folder(tmp_path_factory, names):
    folder = tmp_path_factory.getbasetemp().joinpath(*names)
    call = parse_call(item_line(type="CommandExecution", id="c", command=["ls"], cwd=folder.as_uri()))
    assert type(folder)(call.folder) == folder


KEYS = ["type", "text", "content", "message", "move_path", "a/b"]
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 2)
    | st.text(max_size=8)
    | st.sampled_from(["failed", "file:///%z"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=5,
)
FIELDS = ["status", "exit_code", "cwd", "aggregated_output", "parsed_cmd", "result", "error", "arguments"]
ITEMS = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["CommandExecution", "FileChange", "McpToolCall"]),
        "command": st.lists(JSON, max_size=3),
        "changes": st.dictionaries(st.text(max_size=8), JSON, max_size=2),
    },
    optional=dict.fromkeys(FIELDS, JSON),
)


@given(ITEMS)
@example({"type": "FileChange", "changes": {"\0\ud800": None}, "status": "completed"})
@example({"type": "CommandExecution", "command": ["\ud800"], "exit_code": 1, "cwd": "file:///%00"})
def test_no_record_breaks_a_hook(tmp_path_factory, item):
    root = tmp_path_factory.mktemp("fuzz")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTEXT_MODE_DIR", str(root / "data"))
        thread = Thread(root)
        thread.prompt("Fix the rounding of totals.")
        with thread.rollout.open("ab") as rollout:
            rollout.write(item_line(id="c", server="s", tool="t", **item) + b"\n")
        assert "Fix the rounding" in thread.brief()


@given(st.binary(max_size=40), st.integers(0, 120))
def test_a_damaged_line_is_passed_over(noise, cut):
    line = item_line(type="CommandExecution", id="c", command=["ls"], exit_code=0)
    assert parse_call(line[:cut] + b"\0" + noise) is None
