import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookrig.context.index.passages import CODE, MAX_PASSAGE_CHARS, PASSAGE_CHARS, PROSE, split
from hookrig.context.index.pieces import pieces
from hookrig.context.index.words import UNSPACED_RUN, humped_names, indexable, name_parts, plain, words

FRAGMENTS = [
    *("\n", "\n\n", "# Title\n", "## Part\n", "Heading\n=======\n", "-----\n", "```\n", "```py\n", "~~~\n"),
    *(
        "def f():\n",
        "    def g(self):\n",
        "@wraps\n",
        "/* note\n*/\n",
        "int main(void) {\n",
        "Run::\n\n",
        "  x\n",
    ),
    *(
        ">>> 1\n",
        ".. function:: go()\n",
        "1.2. Numbered\n\n",
        "word " * 90,
        "x" * 700,
        "中文。" * 60,
        "End. ",
    ),
]
FRAGMENTS += ["\n=over\n\n", "=item go\n\n", "=back\n\n", "NAME\n       -a\n", "\t*tag*\n", "=" * 50 + "\n"]
MAN_PAGE = "FERRY(1)      General Commands Manual      FERRY(1)\n\n"
openings = st.sampled_from(["", "", "", MAN_PAGE, "=pod\n\n", "*ferry.txt* Help\n"])
bodies = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=20), max_size=40).map("".join)
texts = st.tuples(openings, bodies).map("".join)
names = st.sampled_from(["", "a.md", "a.py", "a.c"])


def titles(text, name):
    return [passage.title for passage in split(text, name)]


@given(texts, names)
def test_passages_are_a_partition_with_true_line_numbers(text, name):
    done = ""
    for passage in split(text, name):
        assert passage.line == done.count("\n") + 1
        assert 0 < len(passage.text) <= MAX_PASSAGE_CHARS + 2 * PASSAGE_CHARS
        done += passage.text
    assert done == text


@given(texts, names)
def test_pieces_come_in_order_and_leave_out_only_white_space(text, name):
    for passage in split(text, name):
        done = 0
        for start, end, _ in pieces(passage):
            assert done <= start <= end
            assert not passage.text[done:start].strip()
            done = end
        assert not passage.text[done:].strip()


@given(
    st.text(max_size=60).map(lambda text: UNSPACED_RUN.sub("", text)) | st.from_regex(r"[a-cA-C1_é ]{1,30}")
)
def test_ranking_sees_the_words_that_sqlite_indexes(text):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE words USING fts5 (body, tokenize='ascii')")
    db.execute("CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, 'row')")
    db.execute("INSERT INTO words VALUES (?)", indexable([text]))
    indexed = {word for (word,) in db.execute("SELECT term FROM vocabulary") if not UNSPACED_RUN.search(word)}
    db.close()
    parts = b" ".join(map(name_parts, humped_names(plain(text).encode()))).decode()
    assert indexed == {word for word in words(text) + words(parts) if not UNSPACED_RUN.search(word)}


@given(st.lists(st.text("aB1 éþÿ中_", max_size=12) | st.text(max_size=8), min_size=1, max_size=5))
def test_a_text_has_the_same_words_in_any_company(texts):
    # A passage is removed by presenting its words again, in a batch that may be another.
    assert [each.split() for each in indexable(texts)] == [indexable([text])[0].split() for text in texts]


def test_markdown_headings_nest_and_a_comment_in_a_fence_is_none():
    text = "# Guide\nintro\n## Install\n```sh\n# as root\nmake\n```\n## Use\ntext\n"
    assert titles(text, "a.md") == ["Guide", "Guide > Install", "Guide > Use"]


def test_restructuredtext_sections_and_definitions_are_titled():
    text = ":mod:`zoo`\n==========\n\nUsage\n-----\n\n"
    text += ".. class:: Cage(size)\n\n   .. method:: lock()\n\n      Shut.\n"
    text += "\n   Of any size.\n\nFeeding\n=======\n"
    cage = "zoo > Usage > Cage"
    assert titles(text, "a.rst.txt") == ["zoo", "zoo > Usage", cage, f"{cage} > lock", cage, "Feeding"]


@pytest.mark.parametrize(
    "chapter", ["Chapter 2. ", "Chapter\xa02.\xa0", "Capitolo 2. ", "第 2 章 ", "第2章 "]
)
def test_a_chapter_holds_its_numbered_sections_and_ends_those_before(chapter):
    text = f"1.1. Piers\n\nStone.\n\n{chapter}Boats\n\n2.1. Oars\n\nWood.\n\n2.1.1. Blades\n\nFlat.\n"
    assert titles(text, "book.txt") == ["Piers", "Boats", "Boats > Oars", "Boats > Oars > Blades"]


def test_a_sentence_that_mentions_a_chapter_is_no_heading():
    text = "# Setup\n\nThe details are in\nChapter 3. Then restart the server.\n\n# Use\n\nRow.\n"
    assert titles(text, "a.md") == ["Setup", "Use"]


def test_an_asciidoc_option_is_titled_by_its_first_spelling_until_its_text_ends():
    text = "OPTIONS\n-------\n-f::\n--force::\n\tGo on.\n\n--depth=<n>::\n\tHow far.\n\nOf all options.\n"
    assert titles(text, "a.txt") == ["OPTIONS", "OPTIONS > -f", "OPTIONS > --depth", "OPTIONS"]


@pytest.mark.parametrize(
    "listing",
    [
        "------------\n$ ferry sail\n------------\n",
        "------------\nsail\n------------\n",
        "----\n$ ferry load\n\n$ ferry sail\n----\n",
    ],
)
def test_an_asciidoc_listing_is_no_heading(listing):
    assert titles(f"EXAMPLES\n--------\n\nRun this:\n\n{listing}\nDone.\n", "a.txt") == ["EXAMPLES"]


@pytest.mark.parametrize(
    "heading",
    [
        "-----\nBoats\n-----\n",
        "-------\n Boats\n-------\n",
        "===========\n   Boats\n===========\n",
        "-----------\n   Boats\n-----------\n",
    ],
)
def test_a_title_between_two_rules_is_a_heading(heading):
    assert titles(f"Before.\n\n{heading}\nText.\n", "a.rst") == ["", "Boats"]


def test_a_man_page_is_titled_by_its_sections_and_long_options():
    text = f"{MAN_PAGE}OPTIONS\n   Loading\n       Before it sails.\n\n"
    text += "       -c, --cars=COUNT\n              How many.\n\n       -q     Quietly.\n\n"
    text += "       Berth\n              Where.\n\n       Both may be repeated.\n\nBUGS\n       None.\n"
    loading = "OPTIONS > Loading"
    entries = [f"{loading} > {name}" for name in ("--cars", "-q", "Berth")]
    assert titles(text, "") == ["", "OPTIONS", loading, *entries, loading, "BUGS"]


@pytest.mark.parametrize("deeper", [" " * 14, "\t      "], ids=["spaces", "tabs"])
def test_entries_of_a_man_page_need_no_blank_line_between_them(deeper):
    text = "FERRY(1)\t\tManual\t\tFERRY(1)\n\nOPTIONS\n"
    text += f"       --cars\n       -c\n{deeper}How many.\n       BERTH\n{deeper}Where.\n"
    assert titles(text, "ferry.txt") == ["", "OPTIONS", "OPTIONS > --cars", "OPTIONS > BERTH"]


@pytest.mark.parametrize(("name", "opening"), [("tool.pl", ""), ("tool", "#!/usr/bin/perl\n\n")])
def test_a_script_that_opens_with_pod_is_code(name, opening):
    text = f"{opening}=head1 NAME\n\ntool\n\n=cut\n\nsub sail {{\n  return 1;\n}}\n"
    last = list(split(text, name))[-1]
    assert (last.content, last.title) == (CODE, "sail")


def test_pod_may_open_with_a_heading_and_keeps_its_arrows():
    assert titles("=head1 NAME\n\na=head1 no\n\n=head2 C<< Ferry->new >>\n", "a.pod") == [
        "NAME",
        "NAME > Ferry->new",
    ]


def test_a_word_that_a_man_page_breaks_is_whole_again():
    assert words("the ex\u2010\n       pression, well-\nknown") == ["the", "expression", "well", "known"]


def test_pod_is_prose_titled_by_its_headings_and_named_items():
    text = "=pod\n\n=head1 The C<Ferry> class\n\n=over\n\n=item sail PORT\nX<sail>\n\n    sail($to);\n\n"
    text += "=over\n\n=item *\n\n    moor();\n\n=back\n\n=back\n"
    heading, entry = "The Ferry class", "The Ferry class > sail"
    assert titles(text, "ferry") == ["", heading, entry, entry, heading]
    assert {passage.content for passage in split(text, "ferry")} == {PROSE}


def test_vim_help_is_titled_by_its_chapters_and_first_tags():
    text = f"*ferry.txt*\tHelp\n\n{'=' * 78}\n1. Sailing\t\t*sailing*\n\n\t\t*:Sail* *:S*\n:Sail\tLeave.\n"
    assert titles(text, "ferry.txt") == ["", "Sailing", "Sailing > :Sail"]


def test_a_joined_document_is_no_part_of_the_one_before():
    text = "****\nFarm\n****\n\nUsage\n-----\n\nZoo\n===\n\n.. module:: zoo\n\nCages\n-----\n"
    assert titles(text, "all.txt") == ["Farm", "Farm > Usage", "Zoo", "Zoo > Cages"]


@pytest.mark.parametrize("name", ["go.txt", "sql", "docs/c.txt"])
def test_a_name_that_is_only_a_suffix_does_not_make_a_text_code(name):
    assert [passage.content for passage in split("Plain words.\n", name)] == [PROSE]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.py",
            "class A:\n    @cache\n    def go(self):\n        pass\ndef top():\n",
            ["A", "A > go", "top"],
        ),
        ("a.ts", "export async function load(a) {\n}\nexport const save = (a) => {\n}\n", ["load", "save"]),
        ("a.go", "type Pool struct {\n}\nfunc (p *Pool) Get() {\n}\n", ["Pool", "Get"]),
        ("a.rs", "pub struct Pool {\n}\npub(crate) fn get() {\n}\n", ["Pool", "get"]),
        (
            "a.c",
            "/* Add\n   two. */\nstatic int add(int a,\n  int b)\n{\n}\nint sub(int a);\n",
            ["add", "sub"],
        ),
        (
            "z.h",
            "EXTERN int EXPORT squeeze OF((stream s,\n    int flush));\nlocal void fill OF((state *s));\n",
            ["squeeze", "fill"],
        ),
        ("A.java", "public class A {\n    public static int go(int a) {\n    }\n}\n", ["A", "A > go"]),
    ],
)
def test_code_is_cut_at_definitions_with_what_introduces_them(name, text, expected):
    assert titles(text, name) == expected
    assert {passage.content for passage in split(text, name)} == {CODE}


STATEMENTS = [
    "",
    "def f():",
    '    say("Stop. Go on! Why? So.")',
    "    # It ends.",
    "x = a. B",
    "字 = '好。是'",
]


@given(st.lists(st.sampled_from([*STATEMENTS, "call(" + "argument, " * 25 + ")"]), min_size=1, max_size=80))
def test_code_is_never_cut_inside_a_line(lines):
    code = "".join(f"{line}\n" for line in lines)
    for text, name in ((code, "a.py"), (f"Run it.\n\n```\n{code}```\n", "a.md")):
        for passage in split(text, name):
            assert all(passage.text[end - 1] == "\n" for _, end, _ in pieces(passage))


def test_prose_is_cut_after_sentences_but_not_after_abbreviations():
    sentences = [
        "The ferry leaves at 8.30, e.g. On Mondays and on most other days. ",
        "Does it also leave when the wind is strong and the sea is high? ",
        "渡轮每天早上八点从码头出发，晚上六点返回。",
        "如果风力太大，航班会被取消，旅客可以退票。",
    ]
    (passage,) = split("".join(sentences), "a.md")
    assert [passage.text[start:end] for start, end, _ in pieces(passage)] == sentences


def test_a_code_block_stays_whole_across_blank_lines():
    block = "```python\n" + "step = step + 1\n\n" * 120 + "```\n"
    passages = list(split("Words before.\n\n" * 30 + block + "\nWords after.\n" * 90, "a.md"))
    assert any(block in passage.text for passage in passages)
    assert passages[-1].content == PROSE
