"""The table of hook by layout that `pytest --hookrig-table` prints."""

import re
from collections import defaultdict
from statistics import median

import pytest

from .sandbox import KNOWN_LAYOUTS

_SCRIPT = re.compile(r"""([\w.-]+\.(?:py|[mc]?js|ts|sh|rb|pl|ps1))\b['"]?( [\w][\w-]*)?""")


class TimingTable:
    def __init__(self) -> None:
        self._times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self._failed: set[tuple[str, str]] = set()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for event, command, layout, duration_ms in getattr(report, "hookrig_times", ()):
            script = _SCRIPT.search(command)
            hook = f"{event} {script[1] + (script[2] or '') if script else command[:24]}"
            self._times[hook][layout].append(duration_ms)
            if report.failed:
                self._failed.add((hook, layout))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        layouts = [name for name in KNOWN_LAYOUTS if any(name in row for row in self._times.values())]
        # Three short lines of heading keep nine layouts on one screen.
        headings = [([""] * 3 + name.split("-"))[-3:] for name in layouts]
        rows = [["", *(heading[line] for heading in headings)] for line in range(3)]
        rows += [[hook, *(self._cell(hook, layout) for layout in layouts)] for hook in self._times]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        terminalreporter.section("hooks by layout, median ms")
        for name, *cells in filter(any, rows):
            terminalreporter.line("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))

    def _cell(self, hook: str, layout: str) -> str:
        if (hook, layout) in self._failed:
            return "FAIL"
        times = self._times[hook].get(layout)
        return f"{median(times):.0f}" if times else "-"
