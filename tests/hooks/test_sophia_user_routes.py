"""A user's routes.toml, the cache behind it, and `hookrig route`."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from command_line import copy_checkout, hookrig_json, run_hookrig
from our_hooks import generated_hooks

from hookrig.hooks.sophia.table import load_table

DEPLOY = (
    '[routes.deploy]\nhint = "Usa lo script già pronto."\nstrong = ["deploy, rilascia + staging, 生产"]\n'
)


@pytest.fixture
def routes_file(hookrig):
    hookrig.load(generated_hooks())
    path = hookrig.sandbox.codex_home / "hookrig" / "routes.toml"
    path.parent.mkdir()
    return path


def test_a_file_adds_changes_and_switches_off_routes(hookrig, routes_file):
    changes = """
        [routes.git]
        hint = "Ask first."
        strong = ["jira"]
        [routes.office]
        enabled = false
        [routes.browser]
        replace = true
        strong = ["kiosk"]
        [words]
        docs = ["grimoire"]
    """
    routes_file.write_bytes((DEPLOY + changes).replace("\n", "\r\n").encode("utf-8-sig"))
    assert hookrig.prompt("we are deploying to staging").context == "[deploy] Usa lo script già pronto."
    assert (
        hookrig.prompt("look in Jira").context
        == hookrig.prompt("undo my stash").context
        == "[git] Ask first."
    )
    assert hookrig.prompt("export it to Excel").context == hookrig.prompt("take a screenshot").context == ""
    assert hookrig.prompt("the kiosk").context.startswith("[browser]")
    assert hookrig.prompt("what does the grimoire say?").context.startswith("[docs]")


def test_a_users_route_is_not_joined_by_one_that_only_resembles_the_prompt(hookrig, routes_file):
    routes_file.write_text(DEPLOY.replace("staging", "produzione"), encoding="utf-8")
    assert hookrig.prompt("rilascialo in produzione").context == "[deploy] Usa lo script già pronto."


def test_an_edit_counts_at_once_even_with_the_same_size_and_time(hookrig, routes_file):
    routes_file.write_bytes(DEPLOY.encode())
    first = hookrig.prompt("deploy to staging")
    assert [os.path.dirname(path)[-5:] for path in first.written] == ["cache"]
    assert hookrig.prompt("deploy to staging").written == []
    before = routes_file.stat()
    routes_file.write_bytes(DEPLOY.replace("pronto", "giusto").encode())
    os.utime(routes_file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "giusto" in hookrig.prompt("deploy to staging").context
    routes_file.unlink()
    assert "[deploy]" not in hookrig.prompt("deploy to staging").context


def test_a_damaged_cache_is_rebuilt_by_hooks_that_run_at_once(hookrig, routes_file):
    routes_file.write_bytes(DEPLOY.encode())
    hookrig.prompt("deploy to staging")
    [cache] = (routes_file.parent / "cache").iterdir()
    cache.write_bytes(cache.read_bytes()[:1000])
    with ThreadPoolExecutor() as pool:
        answers = list(
            pool.map(lambda _: hookrig_json(hookrig.sandbox, "route", "deploy to staging"), range(3))
        )
    assert [answer["hints"] for answer in answers] == [["[deploy] Usa lo script già pronto."]] * 3
    assert list(cache.parent.iterdir()) == [cache] and cache.stat().st_size > 1000


def test_a_read_only_installation_caches_in_the_home_and_notices_an_upgrade(hookrig, tmp_path_factory):
    checkout = copy_checkout(tmp_path_factory.mktemp("checkout"))
    # A file in the folder's place stops every user from writing there, root included.
    (checkout / "hooks" / "sophia" / "__pycache__").touch()
    hookrig.load(generated_hooks(root=checkout))
    [written] = hookrig.prompt("undo my stash").written
    assert "built-in-routes" in written
    git = checkout / "hooks" / "sophia" / "routes" / "git.toml"
    git.write_bytes(git.read_bytes().replace(b'hint = "', b'hint = "New. '))
    assert hookrig.prompt("undo my stash").context.startswith("[git] New.")


def test_a_bad_file_is_reported_and_the_built_in_routes_go_on(hookrig, routes_file):
    routes_file.write_bytes(b"[routes.git]\nenabeld = false\n")
    message = f"{routes_file}, line 2: unknown key enabeld; did you mean enabled?"
    result = hookrig.prompt("undo my stash")
    assert message in result.warnings and result.context.startswith("[git]")
    assert message in run_hookrig(hookrig.sandbox, "route", "hello", status=1).stderr


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('[routes.git]\nhint = "open', 2, "not valid TOML"),
        ("\nversion = 2", 2, "only version = 1"),
        ('version = "1"', 1, "must be a number"),
        ("# My routes\n[route.git]", 2, "did you mean routes?"),
        ("[routes.git]\n[routes.gti]\nenabled = false", 2, "did you mean git?"),
        ('[routes."my route"]\nhint = "x"', 1, "named with letters"),
        ('[routes.x]\nhint = "x"', 1, "never fire"),
        ('[routes.git]\nhint = ""', 2, "1 to 400 characters"),
        ('[routes.sql]\nstrong = []\n[routes.git]\nstrong = "jira"', 4, "a list of strings"),
        ('[routes.git]\nenabled = "no"', 2, "true or false"),
        ('[routes.git]\ngeneric = ["hook"]', 2, "only with markers"),
        ('[routes.git]\nstrong = [\n"a",\n"@tickt",\n]', 4, "did you mean ticket?"),
        ('[routes.git]\nstrong = ["jira + "]', 2, "needs words"),
        ('[routes.git]\nstrong = ["<ticket>"]', 2, "neither a word nor"),
        ('[routes.git]\noutranks = ["reveiw"]', 2, "did you mean review?"),
        ('[routes.git]\noutranks = ["review"]', 2, "in a circle"),
        ('[words]\nticket = ["@ticket"]', 2, "includes itself"),
        ('[routes.git]\nstrong = ["' + "a/b/c " * 9 + '"]', 2, "variants"),
    ],
)
def test_a_fault_names_the_file_the_line_and_the_cause(tmp_path, text, line, cause):
    path = tmp_path / "routes.toml"
    path.write_text(text + "\n", encoding="utf-8")
    with pytest.raises(ValueError) as raised:
        load_table(str(path))
    assert (
        str(path) in str(raised.value) and f"line {line}" in str(raised.value) and cause in str(raised.value)
    )


def test_the_command_shows_what_fired_and_what_was_dropped(hookrig):
    prompt = "Don't touch the database. Undo my stash."
    report = hookrig_json(hookrig.sandbox, "route", prompt)
    assert report["hints"] == hookrig.load(generated_hooks()).prompt(prompt).context.splitlines()
    signals = {route["route"]: route["signals"] for route in report["routes"]}
    assert signals["git"] == [{"kind": "strong", "words": "stash", "weight": 6, "dropped": None}]
    assert signals["sql"] == [{"kind": "medium", "words": "database", "weight": 0, "dropped": "negated"}]
    assert "database  (negated)" in run_hookrig(hookrig.sandbox, "route", prompt).stdout


def test_the_command_reads_its_argument_in_an_ascii_locale(hookrig):
    hookrig.sandbox.env.update(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert hookrig_json(hookrig.sandbox, "route", "查询数据库")["hints"][0].startswith("[sql]")
