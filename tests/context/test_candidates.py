"""A score is one byte for each passage, however the keys lie and however many terms add up."""

from indexed_project import project_fixture  # noqa: F401

from hookrig.context.index.candidates import MANY
from hookrig.context.index.corpus import BLOCK, Corpus
from hookrig.context.index.database import reading
from hookrig.context.index.places import project_index
from hookrig.context.index.thread import index_output

NAMES = [f"zork{first}{second}" for first in "bcdfg" for second in "bcdfghjk"]


def sections(line, count):
    return "".join(f"# Pier {number}\n\n{line}\n\n" for number in range(count))


def test_keys_that_replaced_texts_left_unused_take_no_room_and_hide_nothing(project):
    project.index(content="The okapi came first.", source="first")
    for edition in range(4):
        project.index(content=sections(f"Edition {edition}.", 2 * BLOCK), source="long")
    project.index(content="The okapi of the middle.", source="long")
    project.index(content="The okapi came last.", source="last")
    index_output(project.call, [("r1", "The okapi is in a run.")])
    assert sorted(project.labels("okapi", limit=9)) == ["first", "last", "long", "r1"]
    assert project.labels("okapi", source="last") == ["last"]
    with reading(project_index(project.call)) as db:
        assert Corpus(db, None).blocks() == [0, 8]


def test_a_passage_with_every_term_in_its_title_and_text_comes_first(project):
    short = [name[2:] for name in NAMES]
    title = "".join(f"{'#' * (level + 1)} {' '.join(short[level::4])}\n\n" for level in range(4))
    files = {f"{name}.md": f"Only {name} is here.\n" for name in short}
    project.add(files | {"all.md": f"{title}{' '.join(short)}.\n"})
    assert project.labels(" ".join(short), limit=1) == ["all.md"]


def test_a_query_of_many_equally_common_words_is_answered(project):
    line = " ".join(NAMES[:15])
    project.index(content=sections(line, MANY + 1), source="log")
    assert line in project.search(line)
