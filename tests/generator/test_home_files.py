import pytest

from hookrig.generator.errors import Refusal
from hookrig.generator.home_files import FileChange, write_all


def test_a_file_that_somebody_else_changed_meanwhile_is_kept_and_the_rest_rolled_back(tmp_path):
    first, created, second = (tmp_path / name for name in ("first", "created", "second"))
    first.write_text("old")
    second.write_text("written by Codex")
    changes = [
        FileChange(first, "old", "new"),
        FileChange(created, None, "new"),
        FileChange(second, "old", "new"),
    ]
    with pytest.raises(Refusal, match="changed while"):
        write_all(changes)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "first": "old",
        "second": "written by Codex",
    }


def test_a_failed_write_rolls_back_the_earlier_ones(tmp_path):
    first = tmp_path / "first"
    first.write_text("old")
    with pytest.raises(FileNotFoundError):
        write_all([FileChange(first, "old", "new"), FileChange(tmp_path / "no" / "folder", None, "new")])
    assert first.read_text() == "old"
