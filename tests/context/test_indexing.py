import os
import sqlite3
from contextlib import closing

import pytest
from context_client import posix_only
from indexed_project import NO_MATCH, project_fixture  # noqa: F401

from hookrig.context.index import files, places, sources
from hookrig.context.tool import Cancelled, ToolError

ITALIAN = "Perché la città è così bella?\r\nLa società lo sa già, però non può dirlo.\r\n"
CHINESE = "数据库连接池的配置说明\r\n"
KEY = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXktdjEAAAAA" * 3 + "\n"


def stored(project):
    with closing(sqlite3.connect(places.project_index(project.call))) as db:
        return sorted(label for (label,) in db.execute("SELECT label FROM sources"))


def test_a_label_replaces_and_unlabelled_texts_never_do(project):
    assert project.index(content="okapi", source="zoo").startswith('Indexed "zoo"')
    project.index(content="giraffe")
    project.index(content="zebra")
    assert project.index(content="tapir", source="zoo").startswith('Replaced "zoo"')
    assert project.index(content="tapir", source="zoo").startswith("Unchanged")
    assert [bool(project.labels(word)) for word in ("okapi", "giraffe", "zebra", "tapir")] == [
        False,
        True,
        True,
        True,
    ]


def test_replacing_a_source_takes_all_of_its_words_out(project):
    project.index(content="keeper", source="stays")
    project.index(content="# Città\n\nparseHeader 退票 okapi\n" * 200, source="goes")
    project.index(content="keeper", source="goes")
    with closing(sqlite3.connect(places.project_index(project.call))) as db:
        assert {word for (word,) in db.execute("SELECT term FROM vocabulary")} == {
            "keeper",
            "§stays",
            "§goes",
        }


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((ITALIAN, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")),
        *((CHINESE, each) for each in ("utf-8", "utf-16", "gbk")),
        ("caffè\n", "cp1252"),
        ("import os\nx = compute(1)\n" * 20 + "# 读取配置\n", "gbk"),
        ("x = 1  # 注释\n", "gbk"),
        ("a \ufffd stays\n", "utf-8"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(project, text, encoding):
    project.add({"note.txt": text.encode(encoding)})
    assert project.read("note.txt") == text.replace("\r\n", "\n")


def test_one_broken_byte_does_not_change_a_files_encoding(project):
    project.add({"cut.log": (CHINESE * 3).encode() + b"\xe6"})
    assert project.labels("连接") == ["cut.log"]


def test_any_text_file_is_taken_and_binary_ones_are_counted(project):
    texts = dict.fromkeys(["a.c", "b.rst", "Makefile", "deep/1/2/3/4/5/6/7/c.toml", "empty"], "")
    binaries = {
        "a.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40),
        "b.pdf": b"%PDF-1.4 x",
        "c": b"\0\1\2\3" * 99,
    }
    assert "Skipped: 3 binary" in project.add(
        texts | binaries | {f"many/{n}.md": "okapi" for n in range(250)}
    )
    assert set(texts) <= set(stored(project))
    assert len(stored(project)) == 255


def test_a_second_pass_reads_only_what_changed(project, monkeypatch):
    project.add({"same.md": "okapi", "edited.md": "giraffe", "gone.md": "zebra"})
    project.write({"edited.md": "tapir!", "new.md": "lemur"})
    (project.root / "gone.md").unlink()
    decoded = []
    monkeypatch.setattr(files, "decode", lambda data: decoded.append(data) or data.decode())
    assert "1 added, 1 removed, 1 unchanged, 1 updated" in project.index(path=".")
    assert decoded == [b"tapir!", b"lemur"]


def test_search_and_read_notice_changed_and_deleted_files(project):
    project.add({"a.md": "okapi", "b.md": "giraffe", "c.md": "zebra"})
    assert project.labels("okapi") == ["a.md"]
    project.write({"a.md": "a tapir"})
    (project.root / "b.md").unlink()
    assert project.labels("tapir") == ["a.md"]
    assert project.search("okapi") == project.search("giraffe") == NO_MATCH
    project.write({"c.md": "a new lemur"})
    assert project.read("c.md") == "a new lemur"


def test_gitignore_is_honoured_at_every_level(project):
    rules = {".gitignore": "\ufeff*.log\r\n/build/\r\n!\r\n", "src/.gitignore": "!keep.log\ndraft*\n"}
    names = [
        "a.log",
        "build/a",
        "src/build/a",
        "src/keep.log",
        "src/b.log",
        "src/draft",
        "node_modules/x/a",
        ".git/a",
    ]
    project.write(rules | dict.fromkeys(names, "text") | {".git/info/exclude": "mine", "src/mine": "text"})
    project.index(path="src")
    assert stored(project) == ["src/.gitignore", "src/build/a", "src/keep.log"]
    project.index(path="build")
    assert "build/a" in stored(project)
    project.index(path=".", respect_gitignore=False)
    assert "a.log" in stored(project)
    project.index(path=".")
    assert stored(project) == [".gitignore", "src/.gitignore", "src/build/a", "src/keep.log"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"include": ["*.md"]}, ["a.md", "docs/b.md", "docs/old/c.md"]),
        ({"include": ["docs/**/*.md"], "exclude": ["old"]}, ["docs/b.md"]),
        ({"extensions": ["py"]}, ["d.PY"]),
        ({"max_depth": 1, "extensions": [".md"]}, ["a.md", "docs/b.md"]),
        ({"max_files": 1}, ["a.md"]),
        ({"max_depth": 0, "source": "lib"}, ["lib/a.md", "lib/d.PY"]),
    ],
)
def test_options_narrow_a_folder(project, arguments, expected):
    project.add(dict.fromkeys(["a.md", "docs/b.md", "docs/old/c.md", "d.PY"], "text"), **arguments)
    assert stored(project) == expected


def test_a_narrower_pass_keeps_what_an_earlier_one_added(project):
    project.add({"a.md": "text", "b.py": "text"}, include=["*.md"])
    project.index(path=".", include=["*.py"])
    assert stored(project) == ["a.md", "b.py"]


def test_credentials_are_never_indexed(project):
    names = [
        ".env",
        ".ENV.local",
        "a/id_rsa",
        "tls.key",
        ".aws/config",
        ".npmrc",
        "prod-secrets.yaml",
        "x.tfvars",
    ]
    reply = project.add(dict.fromkeys(names, "okapi") | {"notes.txt": KEY, "secrets.py": "import os"})
    assert "9 credentials" in reply
    assert stored(project) == ["secrets.py"]
    with pytest.raises(ToolError, match="credentials"):
        project.index(path=".env")
    project.write({"secrets.py": KEY})
    assert project.search("openssh").startswith(NO_MATCH)


@posix_only
def test_links_are_followed_only_on_request_and_never_to_credentials(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "far.md").write_text("okapi")
    (tmp_path / ".env").write_text("giraffe")
    for name, target in {"out": "../outside", "loop": ".", "plain.txt": "../.env", "dead": "nowhere"}.items():
        (project.root / name).symlink_to(target)
    os.mkfifo(project.root / "pipe")
    assert "4 links, 1 not a regular file" in project.add({"a.md": "text"})
    project.index(path=".", follow_symlinks=True)
    assert stored(project) == ["a.md", "out/far.md"]
    (project.root / "a.md").unlink()
    (project.root / "a.md").symlink_to("../.env")
    assert project.search("giraffe") == NO_MATCH


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either `content` or `path`"),
        ({"content": "a", "path": "b"}, "either `content` or `path`"),
        ({"content": " \n"}, "empty"),
        ({"path": "absent.md"}, "absent.md: "),
        ({"path": "a\0b"}, "`path`"),
        ({"path": "huge.log"}, "over 64 MiB"),
        ({"path": ".", "include": ["!"]}, "`include`"),
    ],
)
def test_a_refusal_names_its_cause(project, arguments, message):
    with (project.root / "huge.log").open("wb") as file:
        file.truncate(65 << 20)
    with pytest.raises(ToolError, match=message):
        project.index(**arguments)


def test_progress_is_reported_and_cancelling_stores_nothing(project):
    project.add({"a.md": "okapi"})
    seen = []

    def progress(done, total, message):
        seen.append((done, total))
        if done == 2:
            project.call.cancelled.set()

    project.call.progress = progress
    with pytest.raises(Cancelled):
        project.add({"b.md": "two", "c.md": "three", "d.md": "four"})
    assert seen == [(0, 4), (1, 4), (2, 4)]
    assert stored(project) == ["a.md"]


def test_read_takes_a_label_or_a_unique_part_of_one(project):
    project.add({"docs/a.md": "one", "old/docs/a.md": "two"})
    assert (project.read("docs/a.md"), project.read("OLD")) == ("one", "two")
    with pytest.raises(ToolError, match="2 sources match"):
        project.read("a.md")
    with pytest.raises(ToolError, match="No stored source"):
        project.read("absent")


def test_an_index_from_a_later_release_is_left_alone(project):
    project.index(content="okapi")
    path = places.project_index(project.call)
    assert sources.usage(path)[:2] == (1, 5)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ToolError, match="later release"):
        project.index(content="giraffe")
