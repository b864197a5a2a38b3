"""The texts that `check` makes up from a hook's source."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookrig.generator.events import PINNED_VERSION
from hookrig.harness.check.probes import Probe
from hookrig.harness.check.regex_samples import samples
from hookrig.harness.check.triggers import find_triggers

ATOMS = st.sampled_from(["git", r"\s", r"\d", r"\w", r"\.", "[a-f]", r"[^\n;]", r"[\s;&]", "."])
PATTERNS = st.recursive(
    st.builds(str.__add__, ATOMS, st.sampled_from(["", "+", "*", "?", "{3}", "{2,5}", "+?"])),
    lambda inner: st.builds("{}{}".format, inner, inner) | st.builds("(?:{}|{})".format, inner, inner),
    max_leaves=6,
)


@given(PATTERNS)
def test_samples_match_their_pattern(pattern):
    assert samples(pattern)
    assert all(re.fullmatch(pattern, text) for text in samples(pattern))


@given(st.text("ab =\\|()[]{}*+?^$'\"/`,1", max_size=60))
def test_any_source_gives_texts_that_fit_a_payload(line):
    assert all(text.strip() for text in find_triggers({"hook.sh": f"if {line}"}))


@pytest.mark.parametrize("piece", ["a", "= a ", "|", " | ", "\\", "(", "(/[", "'", '"\\', "grep -a ", "=~ *"])
def test_a_long_odd_line_is_no_trouble(piece):
    # Each of these once made, or could make, a pattern backtrack without end.
    assert len(find_triggers({"hook.sh": "x=" + piece * (1900 // len(piece)) + "!"})) < 100


@pytest.mark.parametrize(
    ("line", "trigger"),
    [
        ('if "helm" in command and "--purge" in command:', "helm --purge"),
        (r'    re.compile(r"^\s*make\s+(deploy|release)\b"),', "make release"),
        (r"if (/\bnpm\s+publish/i.test(command)) {", "npm publish"),
        ('  *"docker rm"*|shred\\ *) deny ;;', "docker rm "),
        ('if [[ "$command" =~ ^aws[[:space:]]+s3 ]]; then', "aws s3"),
        (r"""echo "$command" | grep -q 'vault read\|op read' && deny""", "op read"),
        ("""jq -e '.tool_input.command | test("fly +deploy")'""", "fly deploy"),
        ('if "删除数据库" in prompt:', "删除数据库"),
        ('BANNED = ("DROP DATABASE", "FLUSHALL")', "FLUSHALL"),
    ],
)
def test_triggers_are_found_in_each_style(line, trigger):
    assert trigger in find_triggers({"hook": line})


@given(st.text() | st.none() | st.booleans())
def test_a_change_survives_the_command_line(value):
    probe = Probe("stop").changed({"last_assistant_message": value})
    assert all(word.isprintable() for word in probe.options())
    assert probe.template(PINNED_VERSION)["last_assistant_message"] == value
