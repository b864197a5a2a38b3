"""The ready-made lists of a large index are only a short cut: no search may be able to tell."""

import re
import sqlite3
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from context_client import Client, files_holding, new_sandbox
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from indexed_project import NO_MATCH, Project, project_fixture  # noqa: F401

from hookrig.context.index import word_lists
from hookrig.context.index.places import project_index
from hookrig.context.index.thread import index_output
from hookrig.context.tool import Cancelled

# No word is a synonym, a completion or a likely typo of another.
FORMS = {"lantern": ["lantern", "lanterns"], "paddle": ["paddle", "paddled", "paddling"], "okapi": ["okapi"]}


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(word_lists, "LARGE", 8)
    monkeypatch.setattr(word_lists, "COMMON", 2)
    monkeypatch.setattr(word_lists, "MOST_GAPS", 2)


def sections(word, number):
    """A text of that many passages."""
    return "".join(f"# Pier {n}\n\nThe {word} is at post {n}.\n\n" for n in range(number))


def column(index, query):
    with closing(sqlite3.connect(index)) as db:
        return [row[0] for row in db.execute(query)]


def listed(project):
    return set(column(project_index(project.call), "SELECT stem FROM word_lists"))


def gaps(project):
    return len(column(project_index(project.call), "SELECT first FROM gaps"))


def holders(project, word):
    return set(project.labels(word, limit=50))


class Shelf:
    """Changes a project's sources, and keeps its own record of what each holds, one word a passage."""

    def __init__(self, project):
        self.project = project
        self.held = {}
        self.serials = count(1000)

    def _text(self, label, forms):
        # A mark is never used twice, so a reply shows which version of a source it quotes.
        self.held[label] = {f"m{next(self.serials)}": form for form in forms}
        return "".join(f"# Pier\n\nOne {form} at {mark}.\n\n" for mark, form in self.held[label].items())

    def text(self, number, forms):
        self.project.index(content=self._text(f"text{number}", forms or ["reed"]), source=f"text{number}")

    def output(self, number, forms):
        index_output(self.project.call, [(f"run{number}", self._text(f"run{number}", forms))])

    def file(self, number, forms):
        self.project.add({f"{number}.md": self._text(f"{number}.md", forms)})

    def edit(self, number, forms):
        if (name := f"{number}.md") in self.held:
            # Another size, because two writes may fall within one tick of the file system's clock.
            self.project.write({name: self._text(name, forms) + "\n" * (next(self.serials) * 100 - 99_000)})

    def delete(self, number, forms):
        if self.held.pop(f"{number}.md", None) is not None:
            (self.project.root / f"{number}.md").unlink()

    def check(self):
        for word, forms in FORMS.items():
            wanted = {
                mark: label
                for label, marks in self.held.items()
                for mark, form in marks.items()
                if form in forms
            }
            reply = self.project.search(word, limit=50)
            assert set(re.findall(r"m\d{4}", reply)) == set(wanted)
            assert set(re.findall(r"(?m)^\[\d+\] (\S+)", reply)) == set(wanted.values())


passages = st.lists(st.sampled_from([form for forms in FORMS.values() for form in forms]), max_size=3)


@pytest.mark.parametrize("in_thread", [[], ["output"]], ids=["alone", "with a thread index"])
# Shrinking a failure would take minutes, and a dozen steps can be read as they are.
@settings(suppress_health_check=list(HealthCheck), max_examples=25, phases=[Phase.generate])
@given(data=st.data())
def test_after_any_changes_a_search_finds_exactly_what_is_there(
    project, small_limits, tmp_path, in_thread, data
):
    shelf = Shelf(Project(Path(tempfile.mkdtemp(dir=tmp_path))))
    for number in range(4):
        shelf.file(number, ["lantern", "paddle", "reed"])
    assert {"lantern", "paddl"} <= listed(shelf.project)
    actions = st.sampled_from(["text", "file", "edit", "delete", *in_thread])
    steps = st.lists(st.tuples(actions, st.integers(0, 4), passages, st.booleans()), min_size=5, max_size=12)
    for action, number, forms, is_searched in data.draw(steps):
        getattr(shelf, action)(number, forms)
        if is_searched:
            shelf.check()
    shelf.check()


def test_lists_come_with_size_and_hold_only_common_telling_words(project, small_limits):
    project.index(content=sections("lantern", 7), source="a")
    assert not listed(project)
    project.index(content="The okapi.", source="b")
    assert listed(project) == {"lantern", "pier", "post"}
    assert holders(project, "lanterns") == {"a"}
    assert holders(project, "okapi") == {"b"}


def test_lists_are_made_again_once_a_good_part_of_the_index_is_newer(project, small_limits):
    project.index(content=sections("lantern", 12), source="a")
    project.index(content=sections("okapi", 2), source="b")
    assert "okapi" not in listed(project)
    project.index(content=sections("okapi", 6), source="c")
    assert "okapi" in listed(project)
    assert holders(project, "okapi") == {"b", "c"}


def test_lists_are_made_again_after_many_removals(project, small_limits):
    project.add({"a.md": sections("lantern", 9)} | {f"{n}.md": sections("okapi", 1) for n in range(3)})
    for number, gaps_left in enumerate([1, 2, 0]):
        assert "okapi" in listed(project)
        (project.root / f"{number}.md").unlink()
        assert holders(project, "okapi") == {f"{n}.md" for n in range(number + 1, 3)}
        assert gaps(project) == gaps_left
    assert "okapi" not in listed(project)


def test_lists_go_when_the_index_shrinks_and_return_when_it_grows(project, small_limits):
    project.index(content=sections("lantern", 9), source="a")
    project.index(content=sections("okapi", 3), source="a")
    assert not listed(project) and not gaps(project)
    assert project.search("lantern") == NO_MATCH
    project.index(content=sections("lantern", 9), source="b")
    assert {"lantern", "okapi"} <= listed(project)
    assert (holders(project, "okapi"), holders(project, "lantern")) == ({"a"}, {"b"})


def test_a_listed_word_is_found_in_titles_and_through_synonyms_and_filters(project, small_limits):
    long = "# Lantern\n\n" + "Plain words go here.\n\n" * 90 + "It burns paraffin.\n"
    project.add({"a.md": long, "b.md": sections("directory", 8), "c.py": "lantern = 1\n"})
    assert {"lantern", "directori"} <= listed(project)
    assert "It burns paraffin." in project.search("lantern paraffin", limit=1)
    assert holders(project, "folder") == {"b.md"}
    assert set(project.labels("lantern", source="a.md")) == {"a.md"}
    assert project.labels("lantern", content_type="code") == ["c.py"]


@pytest.mark.parametrize("in_thread", [False, True])
@pytest.mark.parametrize(
    ("word", "form"),
    [
        ("paddle", "paddling"),
        ("lanterns", "lantern"),
        ("copy", "copies"),
        ("copy", "copied"),
        ("paddled", "paddling"),
    ],
)
def test_a_form_that_came_after_the_lists_is_found(project, small_limits, word, form, in_thread):
    project.index(content=sections(word, 9), source="listed")
    if in_thread:
        index_output(project.call, [("later", f"It was {form} today.")])
    else:
        project.index(content=f"It was {form} today.", source="later")
    assert holders(project, word) == holders(project, form) == {"listed", "later"}


def test_a_cancellation_while_the_lists_are_made_loses_nothing(project, small_limits, monkeypatch):
    project.index(content=sections("lantern", 9), source="kept")
    project.index(content=sections("paddle", 2), source="replaced")
    before, make_list = listed(project), word_lists._holders

    def cancel_on_the_way(*arguments):
        project.call.cancelled.set()
        return make_list(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Cancelled):
        patch.setattr(word_lists, "_holders", cancel_on_the_way)
        project.index(content=sections("okapi", 9), source="replaced")
    project.call.cancelled.clear()
    assert listed(project) == before
    assert [holders(project, word) for word in FORMS] == [{"kept"}, {"replaced"}, set()]
    project.index(content=sections("okapi", 9), source="replaced")
    assert [holders(project, word) for word in FORMS] == [{"kept"}, set(), {"replaced"}]


def test_a_server_lists_searches_examines_and_purges_an_index_of_the_real_size(tmp_path):
    def search(query):
        return client.call("ctx_search", queries=[query], limit=1).text

    sandbox = new_sandbox(tmp_path)
    (sandbox.project / "a.md").write_text(sections("paddle", 40), encoding="utf-8")
    with Client(sandbox) as client:
        client.call("ctx_index", path="a.md")
        client.call("ctx_index", content=sections("lantern", word_lists.LARGE))
        (index,) = sandbox.codex_home.rglob("content/**/index.db")
        assert {"lantern", "paddl"} <= set(column(index, "SELECT stem FROM word_lists"))
        assert "The lantern is at post 4321." in search("lanterns 4321")
        (sandbox.project / "a.md").write_text("One more lantern, and an okapi.\n", encoding="utf-8")
        assert search("paddle") == NO_MATCH
        assert "One more lantern" in search("lantern okapi")
        assert "2 sources" in client.call("ctx_stats").text
        assert "project index: 2 sources" in client.call("ctx_doctor").text
        assert not client.call("ctx_purge", confirm=True, scope="project").failed
        assert "Nothing is indexed yet" in search("lantern")
        assert not files_holding(sandbox, "lantern")
