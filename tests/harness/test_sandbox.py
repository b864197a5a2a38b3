import os
import shutil
import subprocess
from pathlib import Path

import pytest

from hookrig.harness import LAYOUTS, HarnessError, create_sandbox


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_folder_in_the_environment_is_inside_the_sandbox(tmp_path, monkeypatch, layout):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("CODEX_HOME", "/the/real/one")
    sandbox = create_sandbox(tmp_path, layout)

    assert "OPENAI_API_KEY" not in sandbox.env
    for name in (
        "HOME",
        "USERPROFILE",
        "XDG_CONFIG_HOME",
        "XDG_CACHE_HOME",
        "APPDATA",
        "TMPDIR",
        "TEMP",
        "TMP",
    ):
        assert Path(sandbox.env[name]).is_relative_to(sandbox.root)
    assert Path(sandbox.env.get("CODEX_HOME", sandbox.home / ".codex")) == sandbox.codex_home
    assert sandbox.codex_home.is_dir()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_git_finds_the_project_from_the_starting_folder(tmp_path, layout):
    sandbox = create_sandbox(tmp_path, layout)
    top = subprocess.check_output(["git", "rev-parse", "--show-toplevel"], cwd=sandbox.cwd, env=sandbox.env)
    assert Path(top.decode().strip()) == sandbox.project


def test_each_layout_has_what_its_name_says(tmp_path):
    built = {layout: create_sandbox(tmp_path / layout, layout) for layout in LAYOUTS}
    assert " " in built["spaces"].home.name
    assert not built["unicode"].project.name.isascii()
    assert set("'$&()%") <= set(built["metacharacters"].home.name)
    assert built["symlink"].home != built["symlink"].home.resolve()
    assert not built["codex-home-elsewhere"].codex_home.is_relative_to(built["codex-home-elsewhere"].home)
    assert "CODEX_HOME" not in built["codex-home-unset"].env
    assert built["subfolder"].cwd != built["subfolder"].project
    assert built["legacy-locale"].env["LC_ALL"] == "C"


def test_created_changed_and_deleted_files_are_reported(tmp_path):
    sandbox = create_sandbox(tmp_path)
    created, changed, deleted, kept = (sandbox.home / name for name in "abcd")
    for path in (changed, deleted, kept):
        path.write_text("old")
    before = sandbox.file_states()
    created.touch()
    changed.write_text("longer")
    os.remove(deleted)
    assert sandbox.written_since(before) == [created, changed, deleted]


def test_an_unknown_layout_is_refused_with_the_choices(tmp_path):
    with pytest.raises(HarnessError, match="choose from plain, spaces"):
        create_sandbox(tmp_path, "space")
