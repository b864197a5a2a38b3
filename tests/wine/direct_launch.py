"""A pytest plugin that starts hooks without a shell, because Wine has no PowerShell."""

import re

import pytest

# The call inside `commandWindows`: `& 'program' word 'word'`. A quote inside a string is doubled.
WORD = r"'(?:[^']|'')*'|[\w-]+"
CALL = re.compile(rf"& ((?:(?:{WORD}) ?)+)")


def direct_argv(handler):
    call = CALL.search(handler.command_windows or "")
    if not call:
        pytest.skip("this hook needs a shell")
    words = re.findall(WORD, call[1])
    return [word[1:-1].replace("''", "'") if word.startswith("'") else word for word in words]


def pytest_runtest_setup(item):
    if getattr(item, "callspec", None) and "symlink" in map(str, item.callspec.params.values()):
        pytest.skip("Wine cannot create a junction")


@pytest.fixture(autouse=True)
def launch_directly(request):
    if "hookrig" in request.fixturenames:
        request.getfixturevalue("hookrig").argv = direct_argv
