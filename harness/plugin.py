"""The pytest plugin: the `hookrig` fixture, its marker and options, and TOML case files."""

from __future__ import annotations

from argparse import ArgumentTypeError
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .errors import HarnessError

# Every pytest run on the machine loads this module, so the harness is imported only by tests that use it.
if TYPE_CHECKING:
    from ..generator.events import Version
    from .rig import Rig

CASE_FILE_SUFFIX = ".hookrig.toml"
MARKER_KEYWORDS = ("layouts", "engine", "code_mode", "budget_ms", "trust", "deadline")
REPORTED_RUNS = 8

pytest.register_assert_rewrite(f"{__package__}.cases")

_RIG = pytest.StashKey["Rig"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("hookrig").addoption
    add("--hookrig-engine", choices=("replay", "codex"), default="replay", help="what runs the hooks")
    add(
        "--hookrig-codex", metavar="PATH", help="the Codex binary (default: HOOKRIG_CODEX, or the pinned one)"
    )
    add(
        "--hookrig-codex-version", metavar="X.Y.Z", type=_version, help="whose payloads and rules replay uses"
    )
    add("--hookrig-table", action="store_true", help="print each hook's time in each layout")


def _version(text: str) -> Version:
    from ..generator.events import parse_version
    from .payloads import payload_names

    try:
        payload_names(version := parse_version(text))
    except (ValueError, HarnessError) as error:
        raise ArgumentTypeError(str(error)) from error
    return version


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"hookrig({', '.join(MARKER_KEYWORDS)}): set up the hookrig fixture")
    if config.getoption("hookrig_table"):
        from .timing_table import TimingTable

        config.pluginmanager.register(TimingTable())


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.lower().endswith(CASE_FILE_SUFFIX):
        return None
    from .cases import CaseFile

    return CaseFile.from_parent(parent, path=file_path)


def _settings(node: pytest.Item) -> dict[str, Any]:
    """The keywords of every `hookrig` marker on `node`; the nearest marker wins."""
    settings: dict[str, Any] = {}
    for marker in node.iter_markers("hookrig"):
        if marker.args or marker.kwargs.keys() - MARKER_KEYWORDS:
            pytest.fail(f"the hookrig marker takes only the keywords {', '.join(MARKER_KEYWORDS)}", False)
        settings = {**marker.kwargs, **settings}
    return settings


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    layouts = _settings(metafunc.definition).get("layouts")
    if layouts and "hookrig_layout" in metafunc.fixturenames:
        from .sandbox import LAYOUTS

        names = list(LAYOUTS) if layouts == "all" else [layouts] if isinstance(layouts, str) else layouts
        metafunc.parametrize("hookrig_layout", names)


@pytest.fixture
def hookrig_layout() -> str:
    """The name of the sandbox's layout."""
    return "plain"


@pytest.fixture
def hookrig(
    request: pytest.FixtureRequest, hookrig_layout: str, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Rig]:
    """Drives hooks in a sandbox of their own."""
    from .rig import Rig
    from .sandbox import create_sandbox

    option = request.config.getoption
    settings = {
        "engine": option("hookrig_engine"),
        "codex": option("hookrig_codex"),
        "root": request.config.rootpath,
        **_settings(request.node),
    }
    settings.pop("layouts", None)
    if version := option("hookrig_codex_version"):
        settings["codex_version"] = version
    if "snapshot" in request.fixturenames:
        from .shared_snapshots import share_between_layouts

        share_between_layouts(request.getfixturevalue("snapshot"), hookrig_layout)
    with Rig(create_sandbox(tmp_path_factory.mktemp("rig"), hookrig_layout), **settings) as rig:
        request.node.stash[_RIG] = rig
        yield rig


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    if (rig := item.stash.get(_RIG, None)) and (snapshot := getattr(item, "funcargs", {}).get("snapshot")):
        from .shared_snapshots import require_agreement

        require_agreement(snapshot, rig.sandbox.layout, item.config)


def _drop_our_frames(excinfo: pytest.ExceptionInfo[BaseException]) -> None:
    """A refusal's message says it all, and the frames below the step would bury it."""
    rig_file = str(Path(__file__).with_name("rig.py"))
    frame = excinfo.tb
    while frame.tb_next and frame.tb_next.tb_frame.f_code.co_filename != rig_file:
        frame = frame.tb_next
    frame.tb_next = None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    refused = call.excinfo is not None and call.excinfo.errisinstance(HarnessError)
    if refused and call.excinfo and not item.config.getoption("fulltrace"):
        _drop_our_frames(call.excinfo)
    report = yield
    rig = item.stash.get(_RIG, None)
    if rig and report.when == "call":
        if report.failed and (rig.history or not refused):
            runs = "\n\n".join(run.describe() for run in rig.history[-REPORTED_RUNS:])
            title = f"hookrig: {rig.engine} engine, {rig.sandbox.layout} layout"
            report.sections.append((title, runs or "No hook ran. `hookrig lint` finds what Codex ignores."))
        if item.config.getoption("hookrig_table"):
            # A report's attributes are what travels from xdist's workers.
            timed = (run for run in rig.history if run.status != "unreported")
            times = [(run.event, run.command, rig.sandbox.layout, run.duration_ms) for run in timed]
            vars(report)["hookrig_times"] = times
    return report
