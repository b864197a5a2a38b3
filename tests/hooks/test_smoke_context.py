import pytest
from our_hooks import generated_hooks

ADD_NOTES = "*** Begin Patch\n*** Add File: docs/notes.md\n+Amounts are cents.\n*** End Patch"


@pytest.mark.hookrig(layouts="all")
def test_a_thread_comes_back_after_compaction(hookrig, snapshot):
    hookrig.load(generated_hooks("context"))
    assert hookrig.prompt("Fix the rounding of invoice totals.") == snapshot(name="start")
    assert hookrig.patch(ADD_NOTES) == snapshot(name="patch")
    assert hookrig.stop("The total was a float.") == snapshot(name="stop")
    hookrig.prompt("Now do the credit notes, and non toccare mai le migrazioni. 金额一律用分。")
    failing = hookrig.shell("echo '1 test failed'; exit 3", output="1 test failed\n", exit_code=3)
    assert failing == snapshot(name="shell")
    assert hookrig.compact() == snapshot(name="compact")
