import re
from pathlib import Path

import pytest
from hypothesis import settings
from syrupy.extensions.amber import AmberSnapshotExtension

pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


class TopLevelSnapshots(AmberSnapshotExtension):
    @classmethod
    def dirname(cls, *, test_location):
        return str(Path(__file__).parents[1] / "snapshots")


@pytest.fixture
def snapshot(snapshot):
    return snapshot.use_extension(TopLevelSnapshots)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("update_snapshots"):
        # Dropped before syrupy sees them: after a deselection it would keep the snapshots of deleted tests.
        items[:] = [item for item in items if "snapshot" in item.fixturenames]
    for item in items:
        pinned = any(marker.kwargs.get("engine") == "codex" for marker in item.iter_markers("hookrig"))
        if pinned or re.search("differential|codex", item.path.stem):
            item.add_marker("host")
    return (yield)
