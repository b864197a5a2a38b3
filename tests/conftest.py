import inspect
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings
from syrupy.extensions.amber import AmberSnapshotExtension

pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whichever local modules are imported, so the examples would depend on
# which tests ran before. It has no setting for that. If these private names go, test_seeding.py skips.
with suppress(ImportError, AttributeError, TypeError):
    from hypothesis.internal.conjecture import providers

    if not inspect.signature(providers._get_local_constants).parameters and not len(providers.Constants()):
        providers._get_local_constants = providers.Constants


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
