import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shells import POSIX_SHELLS, POWERSHELLS, run_in_shell

from hookrig.generator.quoting import posix_command, powershell_command
from hookrig.harness.sandbox import create_sandbox

ECHO = [sys.executable, "-I", "-S", "-X", "utf8", "-c", "import sys,json;print(json.dumps(sys.argv[1:]))"]
TRAPS = [
    "=ls",
    "~",
    "$HOME",
    "%PATH%",
    "*",
    "a b",
    "it's",
    "‘’‚‛",
    "“”",
    "`x`",
    "@a",
    "#",
    "1kb",
    "-a.b",
    "-a:b",
]
characters = st.sampled_from("'\"‘’$`\\ \n!=~*?[]{}()<>|&;#%@,-.:aà用") | st.characters(
    codec="utf-8", exclude_characters="\0"
)


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    return create_sandbox(tmp_path_factory.mktemp("quoting"))


@pytest.mark.parametrize("shell", POSIX_SHELLS)
@settings(max_examples=15)
@given(words=st.lists(st.text(characters, max_size=12), min_size=10))
def test_posix_shells_hand_back_every_word(shell, sandbox, words):
    done = run_in_shell(shell, posix_command(ECHO + TRAPS + words), sandbox)
    assert json.loads(done.stdout) == TRAPS + words


@pytest.mark.parametrize("shell", POWERSHELLS)
@settings(max_examples=3)
@given(words=st.lists(st.text(characters.filter(lambda c: c not in '"\\'), min_size=1), min_size=40))
def test_powershell_hands_back_every_word(shell, sandbox, words):
    done = run_in_shell(shell, powershell_command(ECHO + TRAPS + words), sandbox)
    assert json.loads(done.stdout) == TRAPS + words
