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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "snapshot" in item.fixturenames:
            item.add_marker("snapshot")
        pinned = any(marker.kwargs.get("engine") == "codex" for marker in item.iter_markers("hookrig"))
        if pinned or re.search("differential|codex", item.path.stem):
            item.add_marker("host")
