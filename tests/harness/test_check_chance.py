"""Luck is no fault of a layout. These hooks have the worst luck, from a script and not from a coin."""

import shutil

import pytest
from checked_projects import ROOT, Project, hook, needs_posix

pytestmark = needs_posix

# Without isolation, a hook can count its runs in a folder that no clean start empties.
UNCONFINED = ("--isolation", "none")
IN_SPACES = '[[ $PWD == *"my project"* ]]'


@pytest.fixture
def tally(tmp_path):
    folder = tmp_path / "tally"
    folder.mkdir()
    return folder


def counting(tally, script):
    """`count NAME` prints how often it has been called with that name."""
    return f'count() {{ echo >> "{tally}/$1"; wc -l < "{tally}/$1"; }}\n{script}'


def counted(tally, name):
    return len((tally / name).read_bytes())


def start(tally, script, **options):
    return hook("SessionStart", counting(tally, script), matcher="clear", **options)


def streak(usual, unlucky, when=IN_SPACES, length=14):
    return f"if {when} && (( $(count streak) <= {length} )); then {unlucky}; else {usual}; fi"


STREAKS = {
    "words": streak("echo Try apples", "echo Try bananas"),
    "entry": streak("echo Try apples", "true"),
    "decision": streak("true", """echo '{"continue": false}'"""),
    "writes": streak('touch "$HOME/log"', "true"),
    "script": streak(f'. "{ROOT}/.codex/hooks/extra.sh"', "true"),
    "slow": "(( $(count runs) > 2 )) || sleep 1.6\n" + streak("echo Try apples", "echo Try bananas"),
    "variable": streak("echo Try apples", "echo Try bananas", '[ -z "$CLAUDE_PROJECT_DIR" ]', 20),
}


@pytest.mark.parametrize("kind", STREAKS)
def test_a_long_streak_of_bad_luck(tmp_path, tally, kind):
    project = Project(tmp_path, {kind: start(tally, STREAKS[kind])}, {".codex/hooks/extra.sh": "true"})
    assert project.problems(*UNCONFINED) == []
    assert counted(tally, "streak") > 14


@pytest.mark.parametrize(
    "script",
    [
        # Bad luck brings about many plain runs, and then midnight passes before the next layout.
        f"""{streak("true", "exit", length=6)}
[[ $PWD == *项目* ]] && count late >/dev/null
if [ -e "TALLY/late" ]; then echo Good morning; else echo Good evening; fi""",
        "(( $(count runs) % 2 )) && echo Try apples || echo Try bananas",
        # The number of files drifts, and is always lower in one layout than in the plain run beside it.
        f'n=$(( 80 - $(count runs) )); {IN_SPACES} && n=$(( n - 3 ))\ncd; touch $(seq "$n")',
    ],
    ids=["midnight", "alternating", "drifting"],
)
def test_a_hook_that_follows_a_clock(tmp_path, tally, script):
    hooks = {"clock": start(tally, script.replace("TALLY", str(tally)))}
    assert Project(tmp_path, hooks).problems(*UNCONFINED) == []


def test_the_survey_acquits(tmp_path, tally):
    script = f"""if (( $(count runs) == 1 )); then echo Try cherries
elif {IN_SPACES}; then count there >/dev/null; echo Try bananas
else echo Try apples; fi"""
    assert Project(tmp_path, {"tips": start(tally, script)}).problems(*UNCONFINED) == []
    assert counted(tally, "there") == 2


def test_a_stop_hook_that_lets_go_late(tmp_path, tally):
    script = counting(tally, "(( $(count runs) % 25 )) || exit 0; echo 'Go on.' >&2; exit 2")
    assert Project(tmp_path, {"stop": hook("Stop", script)}).problems(*UNCONFINED) == []


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs pwsh on PATH")
def test_bad_luck_under_powershell(tmp_path, tally):
    script = streak("true", "exit 3", '[ "$1" = windows ]', 3)
    hooks = {
        "flaky": start(tally, script, commandWindows=f'bash "{ROOT}/SCRIPT" windows; exit $LASTEXITCODE')
    }
    assert Project(tmp_path, hooks).problems(*UNCONFINED) == []
    assert counted(tally, "streak") == 4


@pytest.mark.parametrize(
    ("rule", "when", "script", "runs"),
    [
        ("unquoted-path", IN_SPACES, f"r={ROOT}; cat $r/RULES.md", 3),
        ("unquoted-path", IN_SPACES, f"r={ROOT}; cat $r/RULES.md 2>/dev/null", 15),
        ("relative-path", "[[ $PWD == */app ]]", "cat RULES.md", 3),
    ],
)
def test_a_real_loss_takes_few_runs_if_its_cause_shows(tmp_path, tally, rule, when, script, runs):
    hooks = {"rules": start(tally, f"{when} && count there >/dev/null\n{script}; true")}
    project = Project(tmp_path, hooks, {"RULES.md": "Be brief."})
    assert [each["rule"] for each in project.problems(*UNCONFINED)] == [rule]
    assert counted(tally, "there") == runs
