"""A query and its answer often use different words."""

import re
from collections import Counter
from pathlib import Path

import pytest
from indexed_project import NO_MATCH, project_fixture  # noqa: F401

from hookrig.context.index import thesaurus
from hookrig.context.index.language import ENGLISH, ITALIAN, UNSPACED, inflections
from hookrig.context.index.limits import BYTES_PER_HIT, MAX_REPLY_BYTES
from hookrig.context.index.searching import search_output
from hookrig.context.index.thread import index_output
from hookrig.context.index.words import words

MANUALS = {
    ENGLISH: [
        "The prune command removes the directory and all that is in it.",
        "With the quiet flag, the server discards its warnings.",
        "Reports are written to stdout as they arrive.",
        "The server prints a banner, and then its warnings.",
    ],
    ITALIAN: [
        "Il comando prune serve a rimuovere la directory con tutto il contenuto.",
        "Il server viene avviato in background dopo il riavvio.",
        "Il filtro accetta una regex tra virgolette.",
        "Il server viene avviato con un messaggio di benvenuto.",
    ],
    "chinese": [
        "这条命令会删除目录和其中的内容。",
        "数据库每天夜里自动备份。",
        "默认端口写在配置里。",
        "服务器启动时显示欢迎信息。",
    ],
    "japanese": [
        "このコマンドはディレクトリを削除します。",
        "データベースのバックアップは毎晩作成されます。",
        "サーバは自動的に起動します。",
        "画面に挨拶が表示されます。",
    ],
}

PAGE = """# Acme

Install it with `pip install acme`. It needs Python 3.10 or later.

## Configuration

Settings live in `~/.acme/config.toml`. The default timeout is 30 seconds. Set ACME_TOKEN to authenticate.

## Limits

Each account may send 100 requests per minute. Uploads are limited to 5 MB.
"""
UNRELATED = ["how do I bake bread?", "kubernetes ingress certificate", "guitar", "今天天气怎么样", "ラーメン"]


def add_manual(project, language):
    project.add({f"{number}.md": f"{line}\n" for number, line in enumerate(MANUALS[language])})


@pytest.mark.parametrize(
    ("language", "query", "answer"),
    [
        (ENGLISH, "how do I delete a folder?", 0),
        (ENGLISH, "deleting folders", 0),
        (ENGLISH, "folder", 0),
        (ENGLISH, "how do I get rid of a directory?", 0),
        (ENGLISH, "can the server throw away its warnings?", 1),
        (ENGLISH, "what is written to standard output?", 2),
        (ITALIAN, "come posso cancellare una cartella?", 0),
        (ITALIAN, "il server viene avviato in secondo piano?", 1),
        (ITALIAN, "il filtro accetta una espressione regolare?", 2),
        (ITALIAN, "cartella", 0),
        ("chinese", "怎么移除文件夹？", 0),
        ("chinese", "文件夹", 0),
        ("chinese", "数据库什么时候备份", 1),
        ("chinese", "默认端口是多少？", 2),
        ("japanese", "フォルダを消すには？", 0),
        ("japanese", "フォルダー", 0),
        ("japanese", "データベースバックアップ", 1),
        ("japanese", "サーバーの起動方法", 2),
    ],
)
def test_a_query_finds_its_answer_in_other_words(project, language, query, answer):
    add_manual(project, language)
    assert project.labels(query, limit=1) == [f"{answer}.md"]


@pytest.mark.parametrize("language", MANUALS)
def test_synonyms_do_not_make_an_unrelated_query_match(project, language):
    add_manual(project, language)
    assert [project.search(query) for query in UNRELATED] == [NO_MATCH] * len(UNRELATED)


@pytest.mark.parametrize(("word", "synonym"), [("folder", "directory"), ("文件夹", "目录")])
def test_the_word_itself_goes_before_its_synonym(project, word, synonym):
    project.add({"a.md": f"Open the {synonym} now.\n", "b.md": f"Open the {word} now.\n"})
    assert project.labels(word, limit=1) == ["b.md"]


def test_only_the_letters_of_a_name_with_a_number_are_respelled(project):
    project.add({"a.md": "At noon worker12 crashed.\n", "b.md": "Call b64encode on it.\n"})
    assert project.labels("b64encdoe") == ["b.md"]
    assert [project.search(name) for name in ("worker13", "worker21")] == [NO_MATCH] * 2


def test_a_word_of_the_thesaurus_is_no_typo(project):
    project.add({"a.md": "The holder is made of brass.\n", "b.md": "The directory is empty.\n"})
    assert project.labels("folder") == ["b.md"]


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("how do I install it?", "pip install acme"),
        ("where is the config file?", "config.toml"),
        ("what is the default timeout?", "30 seconds"),
        ("how many requests can I make?", "100 requests"),
        ("installation", "pip install acme"),
        ("token", "ACME_TOKEN"),
        ("which Python version is required?", "Python 3.10"),
        ("maximum upload size", "5 MB"),
        ("auth", "authenticate"),
    ],
)
def test_one_short_page_answers_a_fair_question(project, query, answer):
    project.index(content=PAGE, source="page")
    assert answer in project.search(query)


@pytest.mark.parametrize(
    ("query", "answer"),
    [("which tests failed?", "test_migrate FAILED"), ("errors", "no such table"), ("guitar", NO_MATCH)],
)
def test_a_short_log_answers_in_its_batch_and_afterwards(project, query, answer):
    log = "".join(f"test_api.py::test_case_{n} PASSED\n" for n in range(200))
    log += "test_db.py::test_migrate FAILED\nE   sqlite3.OperationalError: no such table: users\n"
    index_output(project.call, [("r1 tests", log)])
    assert answer in search_output(project.call, [query], ["r1 tests"], 3000)
    assert answer in project.search(query)


@pytest.mark.parametrize("query", ["request", "retrying upload"])
def test_words_that_fill_a_log_are_found_in_it(project, query):
    log = "".join(f"INFO request {n} completed\nWARN retrying upload of chunk {n}\n" for n in range(20_000))
    project.index(content=log, source="app.log")
    assert query in project.search(query)


@pytest.mark.parametrize("query", ["MAX_RETRIES", "where is MAX_RETRIES defined?", "max retries"])
@pytest.mark.parametrize(
    ("suffix", "definition", "use"),
    [
        ("py", "MAX_RETRIES = 7", "def step{n}(tries):\n    return tries < MAX_RETRIES + {n}\n"),
        ("c", "#define MAX_RETRIES 7", "int step{n}(int tries)\n{{\n  return tries < MAX_RETRIES;\n}}\n"),
        ("ts", "export const MAX_RETRIES = 7;", "function step{n}(t) {{\n  return t < MAX_RETRIES;\n}}\n"),
    ],
    ids=["py", "c", "ts"],
)
@pytest.mark.parametrize("uses", [8, 60])
def test_a_constants_definition_is_found_among_its_uses(project, suffix, definition, use, query, uses):
    files = {f"a{n}.{suffix}": use.format(n=n) for n in range(uses)}
    project.add(files | {f"values.{suffix}": f"{definition}\n"})
    assert definition in project.search(query)


@pytest.mark.parametrize("name", ["pier.py", "pier.md"])
def test_a_hit_shows_whole_lines_of_code(project, name):
    lines = [f'say{n}("Stop. Is lantern{n} lit? Yes! Go on.", pier.rows[{n}]. size)' for n in range(40)]
    code = "".join(f"{line}\n" for line in lines)
    project.add({name: code if name.endswith(".py") else f"```python\n{code}```\n"})
    for number in (0, 17, 39):
        shown = [line for line in project.search(f"lantern{number}").split("\n") if line]
        assert lines[number] in shown
        assert all(line in lines or re.match(r"\[\d\] |L\d|```", line) for line in shown)


@pytest.mark.parametrize("sort", ["relevance", "timeline"])
@pytest.mark.parametrize("query", ["directory", "how do I delete a folder?"])
def test_the_largest_limit_is_honoured(project, query, sort):
    project.add({f"{n}.md": f"Step {n} removes the directory.\n" for n in range(70)})
    assert len(set(project.labels(query, limit=50, sort=sort))) == 50
    assert len(project.search(query, limit=50, sort=sort).encode()) <= MAX_REPLY_BYTES


@pytest.mark.parametrize(
    "query",
    [
        "ーーー",
        "ーア",
        "ア・イ",
        "のの の",
        "的的的",
        "方法です",
        "\u3099",
        "ア" * 5000,
        "删除目录" * 2000,
        "a." * 5000,
    ],
    ids=lambda query: ascii(query[:4]),
)
def test_an_odd_run_of_characters_gets_a_bounded_reply(project, query):
    project.index(content="\n\n".join(MANUALS["chinese"] + MANUALS["japanese"]))
    reply = project.search(query)
    assert reply == NO_MATCH or "(excerpt)" in reply
    assert len(reply.encode()) <= 3 * BYTES_PER_HIT


@pytest.fixture(params=[ENGLISH, ITALIAN, UNSPACED])
def language(request):
    return request.param


@pytest.fixture
def table(language):
    path = Path(thesaurus.__file__).with_name("synonyms") / f"{language}.txt"
    return path.read_text(encoding="utf-8").splitlines()


def test_a_table_is_sorted_and_has_each_head_once(table):
    assert table == sorted(table)
    heads = Counter(line.partition(":")[0] for line in table)
    assert [head for head, count in heads.items() if count > 1] == []


def test_each_line_of_a_table_is_well_formed(table):
    form = re.compile(r"[^\W_]+(\+[^\W_]+)?:( \w+)* \|( \w+)* \|( \w+)*")
    assert [line for line in table if not form.fullmatch(line) or line.endswith(": | |")] == []


def test_a_table_spells_words_as_the_index_does(table):
    # A capital, an accent or an underscore would keep a word from ever matching.
    used = {word for line in table for word in re.findall(r"\w+", line.partition(":")[2])}
    heads = {word for line in table for word in line.partition(":")[0].split("+")}
    assert sorted(word for word in used | heads if words(word) != [word]) == []


def test_every_entry_of_a_table_can_be_looked_up(table, language):
    for line in table:
        head, _, rest = line.partition(":")
        first, _, second = head.partition("+")
        found = (
            thesaurus.pair_entry(second, first, language) if second else thesaurus.exact_entry(head, language)
        )
        assert [word for group in found for word in group] == re.findall(r"\w+", rest)


@pytest.mark.parametrize(
    ("word", "forms"),
    [
        ("remove", "removes removed removing"),
        ("copy", "copies copied copying"),
        ("key", "keys keyed"),
        ("stop", "stops stopped stopping"),
        ("commit", "commits committed"),
        ("limit", "limits limited limiting"),
        ("offer", "offered offering"),
        ("match", "matches matched"),
        ("path", "paths"),
        ("delete", "deletes deletion"),
    ],
)
def test_an_english_stand_in_is_inflected_in_any_company(word, forms):
    for company in ([word], [word, "pad"], ["fix", word]):
        assert set(forms.split()) <= set(inflections(company, ENGLISH).split())


def test_two_words_together_find_what_neither_means_alone(project):
    lines = ["The uuid command generates one.", "The seed command generates one.", "Each id is a number."]
    project.add({f"{number}.md": f"{line}\n" for number, line in enumerate(lines)})
    assert project.labels("how do I generate a unique id?", limit=1) == ["0.md"]
