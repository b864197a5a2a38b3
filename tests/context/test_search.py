import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from indexed_project import NO_MATCH, Project, project_fixture  # noqa: F401

from hookrig.context.index.limits import BYTES_PER_HIT, MAX_REPLY_BYTES
from hookrig.context.index.searching import search_output
from hookrig.context.index.thread import index_output

FILES = {
    "guide.md": """# Ferry guide

## Tickets

Tickets are sold at the harbour office until noon. Children under six travel for free.

Unused tickets are refunded within thirty days of their purchase.

## Weather

The crossing is cancelled whenever the wind exceeds forty knots.

```sh
ferry forecast --knots

ferry announce --all
```
""",
    "src/pool.py": '''MAX_IDLE_SECONDS = 30


def drain(pool):
    if (size := len(pool)) > MAX_IDLE_SECONDS:
        return parseHttpHeader(size), load_user_profile(size)


def parseHttpHeader(line):
    """Split one line at its colon."""


def load_user_profile(user):
    """Read what the account has stored."""
''',
    "it.txt": "La città è vicina.\n\nI biglietti vengono rimborsati entro trenta giorni.\n",
    "zh.txt": "渡轮每天早上八点从码头出发。\n\n如果风力太大，航班会被取\n    消，旅客可以退票。\n",
    "ja.txt": "フェリーは毎朝八時に港を出発します。\n\n荷物はロッカーに預けてください。\n",
}


@pytest.fixture
def ferry(project):
    project.add(FILES)
    return project


@pytest.mark.parametrize(
    ("query", "source", "answer"),
    [
        ("when do they cancel a crossing?", "guide.md", "wind exceeds forty knots"),
        ("refund ticket", "guide.md", "within thirty days"),
        ("harbuor ofice", "guide.md", "until noon"),
        ("ahrbour", "guide.md", "until noon"),
        ("parseHttpHeader", "src/pool.py", "def parseHttpHeader"),
        ("parse_http_header", "src/pool.py", "def parseHttpHeader"),
        ("parseHttpHaeder", "src/pool.py", "def parseHttpHeader"),
        ("http header", "src/pool.py", "def parseHttpHeader"),
        ("loadUserProfile()", "src/pool.py", "def load_user_profile"),
        ("loaduserprofile", "src/pool.py", "def load_user_profile"),
        ("MAX_IDLE_SECONDS", "src/pool.py", "MAX_IDLE_SECONDS = 30"),
        (":=", "src/pool.py", "size := len"),
        ("what does `:=` do?", "src/pool.py", "size := len"),
        ("--all", "guide.md", "ferry forecast --knots\n\nferry announce --all"),
        ("come rimborsare un biglietto?", "it.txt", "entro trenta giorni"),
        ("CITTA", "it.txt", "La città"),
        ("citta\u0300", "it.txt", "La città"),
        ("退票", "zh.txt", "旅客可以退票"),
        ("取消", "zh.txt", "航班会被取"),
        ("渡轮几点出发？", "zh.txt", "早上八点"),
        ("荷物", "ja.txt", "ロッカーに預けて"),
        ("港", "ja.txt", "毎朝八時"),
        ("ﾌｪﾘｰはいつ出発しますか", "ja.txt", "毎朝八時"),
    ],
)
def test_the_first_hit_holds_the_answer(ferry, query, source, answer):
    assert ferry.labels(query, limit=1) == [source]
    assert answer in ferry.search(query, limit=1)


@pytest.mark.parametrize(
    "query",
    [
        "how do I bake bread?",
        "the price of gold in the days of the pharaohs",
        "ricetta del tiramisù",
        "熊猫",
        "<=>",
    ],
)
def test_an_unrelated_query_returns_nothing(ferry, query):
    assert ferry.search(query) == NO_MATCH


def test_a_hit_gives_source_lines_and_section_and_says_that_it_is_an_excerpt(ferry):
    reply = ferry.search("refunded thirty days purchase", limit=1)
    first, last, text = re.fullmatch(
        r"(?s)\[1\] guide.md \(excerpt\)\nL(\d+)-?(\d*)[^\n]*:\n(.*)", reply
    ).groups()
    assert "Tickets" in reply
    lines = FILES["guide.md"].split("\n")[int(first) - 1 : int(last or first)]
    assert "\n".join(lines).endswith(text) and text.count("\n") == len(lines) - 1


def test_signs_tell_short_names_apart(project):
    project.add({"a.md": "Plain C is welcome.", "b.md": "So is C++ of any age."})
    assert project.labels("c++") == ["b.md"]
    assert project.search("C#") == NO_MATCH


def test_a_wildcard_is_a_symbol_like_any_other(project):
    project.add({"a.md": "Raise it with x **= 2.", "b.md": "Set it with x = 2."})
    assert project.labels("**=") == ["a.md"]


def test_words_with_a_small_one_between_them_find_the_name_that_joins_them(project):
    project.add({"a.py": "def removeprefix(text):\n    pass\n", "b.md": "Remove the lid. A prefix is short."})
    assert project.labels("remove a prefix", limit=1) == ["a.py"]


def test_a_command_comes_with_the_sentence_that_announces_it(project):
    filler = "".join(f"    The harbour has a pier with the number {n}, made of stone.\n\n" for n in range(6))
    announced = "    This is how the lantern is lit when the evening comes.\n\n    $ fire --up\n\n"
    project.add({"a.txt": f"Notes\n\n{filler}{announced}{filler}"})
    assert "comes.\n\n$ fire --up" in project.search("lantern lit", limit=1)


def test_a_small_word_counts_when_it_is_called_a_statement(project):
    project.add({"a.md": "The try statement catches.", "b.md": "The with statement cleans up afterwards."})
    assert project.labels("what does the with statement do?", limit=1) == ["b.md"]


def test_a_corrected_spelling_is_stated(ferry):
    assert ferry.search("harbuor").startswith("Spelling taken as: harbour\n")


@pytest.mark.parametrize("limit", [1, 2, 5, 12])
@pytest.mark.parametrize("in_one_file", [True, False])
def test_limit_is_the_number_of_hits(project, limit, in_one_file):
    sections = [
        f"## Pier {n}\n\nThe lantern of pier {n} is lit at dusk by its keeper.\n\n" for n in range(20)
    ]
    project.add(
        {"a.md": "".join(sections)} if in_one_file else {f"{n}.md": s for n, s in enumerate(sections)}
    )
    assert len(project.labels("lantern", limit=limit)) == limit
    assert len(project.search("lantern", limit=limit).encode()) <= limit * BYTES_PER_HIT


def test_one_long_answer_and_repeated_words_crowd_out_no_hit(project):
    long = "# Lantern\n\n" + "".join(
        f"The lantern was lit on day {n} of the long winter. " for n in range(15)
    )
    project.add({"a.md": long, "b.md": "We also own a lantern.", "c.md": "We also own a lantern."})
    assert project.labels("lantern") == ["a.md", "b.md", "c.md"]


def test_many_queries_share_the_reply(project):
    project.add(
        {f"{n}.md": "".join(f"灯塔 beacon{k} row {n}. " * 9 + "\n\n" for k in range(20)) for n in range(50)}
    )
    reply = project.search(*(f"beacon{k}" for k in range(20)), limit=50)
    assert len(reply.encode()) <= MAX_REPLY_BYTES
    assert all(f"## beacon{k}\n[1]" in reply for k in range(20))


def test_source_filters_by_part_of_a_label_in_any_case(project):
    project.add({"Città/a.md": "lantern one", "b_100%.md": "lantern two", "bx100.md": "lantern three"})
    assert project.labels("lantern", source="CITTÀ") == ["Città/a.md"]
    assert project.labels("lantern", source="b_100%") == ["b_100%.md"]
    assert "No source's label" in project.search("lantern", source="absent")


def test_source_also_filters_the_place_that_sets_a_name(project):
    uses = {f"app/a{n}.py": f"def step{n}(tries):\n    return tries < MAX_RETRIES\n" for n in range(30)}
    project.add(uses | {"lib/values.py": "MAX_RETRIES = 7\n"})
    assert "lib/values.py" in project.labels("MAX_RETRIES")
    assert [label[:4] for label in project.labels("MAX_RETRIES", source="app/")] == ["app/"] * 3


def test_content_type_separates_code_from_the_prose_around_it(ferry):
    code, prose = (ferry.search("knots", content_type=kind) for kind in ("code", "prose"))
    assert "ferry forecast" in code and "wind exceeds" not in code
    assert "wind exceeds" in prose and "ferry forecast" not in prose


def test_timeline_orders_hits_by_when_they_were_stored(project):
    project.index(content="Some words, and then at last a lantern.", source="older")
    project.index(content="# Lantern\n\nLantern oil.", source="newer")
    assert project.labels("lantern") == ["newer", "older"]
    assert project.labels("lantern", sort="timeline") == ["older", "newer"]


def test_an_empty_index_says_what_to_do_and_creates_nothing(project, tmp_path):
    assert "ctx_index" in project.search("anything")
    assert not (tmp_path / "data").exists()


def test_batch_output_is_searchable_by_its_own_thread_only(ferry):
    log = "".join(f"test_case_{n} PASSED\n" if n % 700 else f"test_case_{n} FAILED\n" for n in range(1, 2200))
    index_output(ferry.call, [("r1 tests", log), ("r1 other", "FAILED elsewhere\n")])
    reply = search_output(ferry.call, ["which tests failed?"], ["r1 tests"], 2000)
    assert all(f"test_case_{n} FAILED" in reply for n in (700, 1400, 2100))
    assert "elsewhere" not in reply
    assert "r1 other" in ferry.labels("failed")
    assert Project(ferry.root).search("failed") == NO_MATCH


SYNTAX = [
    '"',
    "'",
    "*",
    "(",
    ")",
    "NEAR(",
    " AND ",
    " OR ",
    "NOT ",
    "body:",
    "^",
    "{",
    "[",
    "-",
    "+",
    "\0",
    "\ud800",
]
WORDS = ["tickets", "knots", " ", "退票", "ロッカー", "ー", "§", "é", "a.b", "_", "parseHttp", "x" * 300]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.lists(st.sampled_from(SYNTAX + WORDS) | st.text(max_size=8), min_size=1, max_size=8).map("".join))
def test_any_query_is_text_and_gets_a_bounded_reply(ferry, query):
    reply = ferry.search(query)
    assert reply == NO_MATCH or "(excerpt)" in reply
    assert len(reply.encode()) <= 3 * BYTES_PER_HIT


def test_fts_operators_do_not_operate(ferry):
    assert "forty knots" in ferry.search("wind NOT knots")
    assert ferry.search("h*") == NO_MATCH


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["\n", "\r\n", "# Head\n", "Plain words go here. " * 9, "\f", "```\n"]), max_size=30
    )
)
def test_the_lines_of_a_hit_are_those_of_its_source(project, before):
    project.index(content="".join(before) + "\nThe okapi hides.\nMore.\n", source="text")
    lines = project.read("text").split("\n")
    spans = re.findall(r"(?m)^L(\d+)-?(\d*)", project.search("okapi"))
    assert any("The okapi hides." in lines[int(first) - 1 : int(last or first)] for first, last in spans)
