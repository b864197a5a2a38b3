import pytest
from hypothesis import given
from hypothesis import strategies as st
from routing_prompts import TUNING_PROMPTS, built_in_table, hinted_routes, marked_projects, read_prompts

from hookrig.hooks.sophia.router import weigh
from hookrig.hooks.sophia.stems import readings, stem

FROM_EDITOR = """# Context from my IDE setup:

## Active file: {}

## Open tabs:
- budget.xlsx: budget.xlsx
- login.cfm: www/login.cfm

## My request for Codex:
{}"""


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    return marked_projects(tmp_path_factory.mktemp("projects"))


def routes(prompt, project):
    return sorted(
        verdict.route for verdict in weigh(prompt, str(project), built_in_table()) if verdict.hinted
    )


def test_the_tuning_prompts_stay_right(projects):
    cases = read_prompts(TUNING_PROMPTS)
    wrong = [case for case in cases if hinted_routes(case, projects) != set(case["routes"])]
    assert len(wrong) <= 0.03 * len(cases), wrong
    assert sum(not case["routes"] for case in wrong) <= 0.02 * sum(not case["routes"] for case in cases), (
        wrong
    )


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("ESPORTA IN UN FOGLIO DI CALCOLO", ["office"]),
        ("com'è strutturata la cartella api?", ["projectfs"]),
        ("com'e' strutturata la cartella api?", ["projectfs"]),
        ("把結果匯出成ＥＸＣＥＬ", ["office"]),
        ("查詢資料庫裡的訂單", ["sql"]),
        ("put it in a spreadhseet", ["office"]),
        ("take a screnshot", ["browser"]),
        ("don't commit, just take a screenshot", ["browser"]),
        ("non committare niente", []),
        ("leave the database alone and fix the loop", []),
        ("不要查数据库", []),
        ("I'll open the PR myself, just fix the lint error", []),
        ("fai scrivere i test a un sottoagente", ["subagent"]),
        ("don't forget to commit", ["git"]),
        ("I don't remember what we decided", ["memory"]),
        ("don't paste the whole file", ["tokens"]),
        ("review the last commit", ["review"]),
        ("review the last three commits", ["git", "review"]),
        ("squash my last four commits before I open the PR", ["git"]),
        ("推送之前先把分支变基到 main", ["git"]),
        ("anything I should fix in these commits before I push?", ["review"]),
        ("find which change introduced the bug", ["git"]),
        ("check whether my change introduced any bugs", ["review"]),
        ("this query is slow, maybe it needs an index", ["sql"]),
        ("the query string parser is slow on the index page", []),
        ("review my diff, then commit it", ["git", "review"]),
        ('rename the button to "Export to Excel"', []),
        ("fix commit_order() in review.py", []),
        ("why does it crash?\n```\ngit stash; open the page in Excel\n```", []),
        ("why does it crash?\n~~~\ngit stash; open the page in Excel\n~~~", []),
        ("x = a[0]\n    ~~~~~^^^\nundo my stash", ["git"]),
        (FROM_EDITOR.format("hello.py", "fix the typo in the greeting"), []),
        (FROM_EDITOR.format("hello.py", "undo my stash"), ["git"]),
        (FROM_EDITOR.format("www/cart.cfm", "why does this crash?"), ["coldfusion"]),
        ("why does it crash?\n2027-01-02 10:00:01 ERROR could not commit to the database", []),
        ("why does it crash?\n<cfset total = 1>", ["coldfusion"]),
        ("take screenshots of the site and put them in a PowerPoint", ["browser", "office"]),
        ("su Sophia il report ordini è vuoto", ["yii"]),
        ("Sophia reported that the loop never ends", []),
        ("show me .env.example", ["projectfs"]),
        ("that log is 2GB so don't cat it", ["tokens"]),
        ("what'd we decide on soft deletes?", ["memory"]),
        ("si può mergiare?", ["review"]),
        ("close stale tickets automatically", []),
        ("", []),
    ],
)
def test_wording(projects, prompt, expected):
    assert routes(prompt, projects[frozenset()]) == expected


@pytest.mark.parametrize("filler", ["The sky is blue. ", "今天天气很好。"])
def test_a_long_prompt_is_read_at_both_ends(projects, filler):
    prompt = f"Undo my stash. {filler * 500} Take a screenshot. {filler * 500} Export it to Excel."
    assert routes(prompt, projects[frozenset()]) == ["git", "office"]


def test_at_most_three_hints(projects):
    prompt = "Undo my stash. Take a screenshot. Export it to Excel. Use sub-agents. Fix login.cfm."
    assert len(routes(prompt, projects[frozenset()])) == 3


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("README.md", "ColdFusion and Yii", []),
        ("Application.cfc", "", ["coldfusion"]),
        ("wwwroot/admin/views/INDEX.CFM", "", ["coldfusion"]),
        ("node_modules/editor/upload.cfm", "", []),
        ("../Application.cfc", "", []),
        ("yii", "", ["yii"]),
        ("yii/notes.txt", "", []),
        ("composer.json", '{"require": {"yiisoft/yii2": "*"}}', ["yii"]),
        ("backend/composer.json", '{"require": {"yiisoft\\/yii2": "*"}}', ["yii"]),
        ("composer.json", '{"require": {"laravel/framework": "*"}}', []),
    ],
)
def test_a_generic_word_needs_a_marker(tmp_path, file, text, expected):
    project = tmp_path / "project"
    for folder in (project / ".git", project / "src", (project / file).parent):
        folder.mkdir(parents=True, exist_ok=True)
    (project / file).write_text(text, encoding="utf-8")
    assert routes("fix the user controller", project / "src") == expected


def test_an_explicit_name_wins_over_the_markers(projects):
    assert routes("fix the Yii controller", projects[frozenset({"coldfusion"})]) == ["yii"]
    assert routes("fix the ColdFusion component", projects[frozenset({"yii"})]) == ["coldfusion"]
    assert routes("fix the Yii controller", projects[frozenset({"coldfusion", "yii"})]) == ["yii"]


@pytest.mark.parametrize(
    ("listed", "forms"),
    [
        ("commit", "commits committed committing committa committare comit"),
        ("query", "queries queried querying"),
        ("save", "saves saved saving"),
        ("tag", "tags tagged tagging"),
        ("schema", "schemas"),
        ("esporta", "esportare esportato esportami esportalo esportarli esportiamo"),
        ("tabella", "tabelle tabela"),
        ("cerca", "cerchi cercami cercando"),
    ],
)
def test_inflected_forms_meet(listed, forms):
    assert [form for form in forms.split() if stem(listed) not in readings(form)] == []


@given(
    st.lists(st.text(max_size=8) | st.sampled_from([*"`'\"\n/.(-^@=", "```", " don't ", " commit ", "别"]))
)
def test_any_text_can_be_weighed(projects, parts):
    assert len(routes("".join(parts), projects[frozenset()])) <= 3
