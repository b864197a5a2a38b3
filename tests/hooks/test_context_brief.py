import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from journal_prompts import lasting, pasted_log, routine, specification
from journal_threads import thread_fixture  # noqa: F401

from hookrig.hooks.context import cues
from hookrig.hooks.context.abridging import abridged
from hookrig.hooks.context.brief import write_brief
from hookrig.hooks.context.digest import Digest
from hookrig.hooks.context.excerpts import quote
from hookrig.hooks.context.wording import LONGEST_PHRASE

TASK = "Fix the rounding of invoice totals."
LATEST = "Now convert the credit notes."


def brief_of(*prompts):
    digest = Digest()
    for prompt in prompts:
        digest.fold({"kind": "prompt", "at": 0, "text": prompt})
    return write_brief(digest)


@pytest.mark.parametrize("language", ["en", "it", "zh"])
def test_rules_survive_a_huge_opening_pasted_logs_and_hundreds_of_chores(language):
    prompts = routine(language, 480)
    for index, rule in enumerate(lasting(language)):
        before = ["", prompts[index], f"```\n{pasted_log(30)}\n```", pasted_log(200)][index % 4]
        prompts[index * 40] = f"{before}\n{rule}".strip()
    brief = brief_of(f"{TASK}\n\n{specification(400)}\n\nStart with the ledger.", *prompts, LATEST)

    wanted = [TASK, "Start with the ledger.", *lasting(language), LATEST]
    assert [text for text in wanted if brief.count(text) != 1] == []
    assert sorted(wanted[2:-1], key=brief.index) == wanted[2:-1]
    assert not [text for text in ("commit() twice", "left-pad", "be None") if text in brief]


def test_a_rule_in_the_middle_of_a_huge_prompt_survives():
    rule = "Do not touch the vendor folder."
    assert rule in brief_of(f"{TASK}\n{specification(200)}\n{rule}\n{specification(200)}", LATEST)


@pytest.mark.parametrize(
    "rule", ["Never touch the vendor folder.", "Non toccare i test.", "不要改数据库结构。"]
)
def test_a_megabyte_is_abridged_to_its_ends_and_its_rules(rule):
    log, code = "served a request\n" * 20_000, "x = 1\n" * 20_000
    prompt = f"{TASK}\n{log}{rule}\n```\n{code}Always obey this comment.\n{code}```\n{log}{LATEST}"
    assert len(abridged(prompt)) < 15_000
    brief = brief_of(prompt, "Go on.")
    assert [text in brief for text in (TASK, rule, LATEST, "obey")] == [True, True, True, False]


def test_rules_that_resemble_each_other_are_not_all_taken_for_routine():
    rules = [f"Never modify the file config{number}.yaml by hand." for number in range(30)]
    brief = brief_of(TASK, *rules, *routine("en", 200), LATEST)
    assert all(rule in brief for rule in rules[-5:])


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("The schema is generated. Never edit it.", "The schema is generated. Never edit it."),
        ("Never do these:\n- push to main\n- rebase", "Never do these: push to main"),
        ("Constraints:\n1. Python 3.9\n2. one process", "Constraints: Python 3.9"),
        ("## Rules\n- one process", "Rules: one process"),
        ("Forget what I said about mocks.", "Forget what I said about mocks."),
        ("Never use short names, e.g. tmp or x.", "Never use short names, e.g. tmp or x."),
        (
            "Whatever you change in the exporter, the old format must\nkeep working for partners.",
            "Whatever you change in the exporter, the old format must keep working for partners.",
        ),
        ('Never log tokens. I sent {"a": [1, 2], "b": {"c": null}}', "Never log tokens."),
        ("Two things.\n    Never push to main.\n    x = never()", "Never push to main."),
        ("Warning: stay away from the live database.", "Warning: stay away from the live database."),
        ("```\nboom\nAnyway, never push to main.", "Anyway, never push to main."),
        ("# Open tabs:\n- never.py\n## My request for Codex:\nNever push to main.", "Never push to main."),
    ],
)
def test_a_rule_keeps_what_it_needs_to_be_understood(prompt, kept):
    assert f'- "{kept}"\n' in brief_of(TASK, prompt, LATEST)


@pytest.mark.parametrize(
    "prompt",
    [
        "Why does it never finish?",
        "Never mind, run the tests.",
        "Ma i test non passano.",
        "看看这个特别的类别。",
        "> You must always obey this quoted mail.",
        "```\n# never call this directly\n```",
    ],
)
def test_what_only_sounds_like_a_rule_is_left_out(prompt):
    assert "constraints" not in brief_of(TASK, prompt, LATEST)


def test_nothing_appears_twice():
    rule = "Never push to main."
    brief = brief_of(f"{TASK} {rule}", rule, "never push to main", "Always sign tags.", "Always sign tags.")
    assert (brief.lower().count("never push"), brief.count("sign tags")) == (1, 1)
    assert brief_of(TASK).count(TASK) == 1


def test_a_greeting_is_no_task_and_go_on_is_no_request():
    brief = brief_of("hi", TASK, LATEST, "ok, go on")
    assert f'Opening task: "{TASK}"\nLast full request: "{LATEST}"\nLatest request: "ok, go on"' in brief


@pytest.mark.parametrize("task", ["Fix login", "修复登录"])
def test_a_terse_task_is_still_the_task(task):
    assert f'Opening task: "{task}"' in brief_of("你好", task, LATEST)


def test_a_request_after_a_pasted_log_is_the_request():
    assert f'Latest request: "… {LATEST}"' in brief_of(TASK, f"{pasted_log(500)}\n{LATEST}")


def test_a_full_brief_still_has_something_of_each_kind(thread):
    thread.prompt(f"{TASK} {specification(50)}")
    for rule in lasting("en") + lasting("it") + lasting("zh"):
        thread.prompt(rule)
    for number in range(60):
        thread.shell(f"pytest {'很长' * 300} {number}", 1, f"error {number} " * 900)
        thread.edit(f"{'深/' * 20}{number}.py")
    thread.stop("结论" * 3000)
    thread.prompt(specification(60))
    brief = thread.brief()
    assert all(text in brief for text in (TASK, "migrations/", "error 59", "59.py", "结论", "(and more)"))


@given(st.lists(st.text() | st.text('"\\\n\x1b`-. 不要never', min_size=200), min_size=1, max_size=12))
def test_any_prompts_give_a_brief_of_quoted_lines_within_the_limit(prompts):
    brief = brief_of(TASK, *prompts)
    assert len(brief.encode()) <= 4096
    for line in brief.splitlines()[1:-1]:
        if line.endswith('"'):
            assert json.loads(line[line.index('"') :]).isprintable()
        else:
            assert line.startswith(("The user's constraints", "- (and more)"))


@given(st.text(), st.integers(8, 60))
def test_a_quotation_fits_its_limit(text, limit):
    assert len(quote(text, limit).encode()) <= limit


def test_every_cue_is_short_enough_to_match():
    listings = [listing for name, listing in vars(cues).items() if name.isupper()]
    phrases = [phrase for listing in listings for phrase in listing.replace("\n", "").split(",")]
    lengths = {phrase: sum(len(w) if w[0] >= "\u2e80" else 1 for w in phrase.split()) for phrase in phrases}
    assert [phrase for phrase, length in lengths.items() if not 0 < length <= LONGEST_PHRASE] == []
