"""Make all the layouts of a test share one syrupy snapshot."""

import difflib
import re
from typing import Any

import pytest

# For each snapshot, by file and name: the first layout that wrote it in this run, and what it wrote.
_WRITTEN = pytest.StashKey[dict[tuple[str, str], tuple[str, str]]]()


def share_between_layouts(snapshot: Any, layout: str) -> None:
    """Take the layout out of the snapshot's name, so that every layout must give the same result."""
    location = snapshot.test_location
    if "hookrig_layout" in getattr(getattr(location.item, "callspec", None), "params", ()):
        name = re.escape(layout)
        shared = re.sub(rf"\[{name}\]$|-{name}(?=[-\]])|(?<=\[){name}-", "", location.testname, count=1)
        object.__setattr__(location, "testname", shared)


def require_agreement(snapshot: Any, layout: str, config: pytest.Config) -> None:
    """While snapshots are updated every comparison passes, so the last layout would silently win."""
    if not config.getoption("update_snapshots"):
        return
    written = config.stash.setdefault(_WRITTEN, {})
    for result in snapshot.executions.values():
        key, text = (result.snapshot_location, result.snapshot_name), str(result.asserted_data)
        first, expected = written.setdefault(key, (layout, text))
        if text != expected:
            diff = difflib.unified_diff(expected.splitlines(), text.splitlines(), first, layout, lineterm="")
            pytest.fail("\n".join([f"the layouts {first} and {layout} give different results", *diff]), False)
