"""Property-based tests draw the same examples whatever ran before them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def draw_examples():
    drawn = []

    @settings(max_examples=300)
    @given(st.text())
    def record(text):
        drawn.append(text)

    record()
    return drawn


def test_importing_a_module_changes_no_example(pytester):
    providers = pytest.importorskip("hypothesis.internal.conjecture.providers")
    if not isinstance(getattr(providers, "_get_local_constants", None), type):
        pytest.skip("conftest.py cannot switch off the local constants of this hypothesis")
    before = draw_examples()
    pytester.syspathinsert(pytester.makepyfile(many_words=f"WORDS = {[f'w{n}' for n in range(999)]}").parent)
    __import__("many_words")
    assert draw_examples() == before
