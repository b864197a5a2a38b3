"""Collect `*.hookrig.toml` files as tests, for authors who write no Python."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import msgspec
import pytest

from ..hooks.toml_files import read_toml
from .errors import HarnessError
from .normalise import normalise
from .results import Result, Status
from .rig import Rig
from .sandbox import find_layout
from .scenario import Source, Trigger

ACTIONS = (
    *("start", "prompt", "shell", "patch", "mcp", "permission"),
    *("subagent", "compact", "stop", "interrupt", "end", "payload"),
)


class _Table(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Expect(_Table):
    status: Status | None = None
    # Each of these is text that must appear; an empty one means that there must be none.
    context: str | None = None
    feedback: str | None = None
    warning: str | None = None
    written: list[str] | None = None


class Mcp(_Table):
    server: str
    tool: str
    arguments: dict[str, Any] = {}
    result: str | dict[str, Any] | None = None


class Step(_Table):
    start: Source | Literal["compact"] | None = None
    prompt: str | None = None
    shell: str | None = None
    output: str = ""
    exit_code: int = 0
    patch: str | None = None
    mcp: Mcp | None = None
    permission: str | None = None
    subagent: str | None = None
    compact: Trigger | None = None
    stop: str | None = None
    interrupt: bool | None = None
    end: bool | None = None
    payload: str | None = None
    expect: Expect | None = None

    @property
    def actions(self) -> list[str]:
        return [name for name in ACTIONS if getattr(self, name) not in (None, False)]


class Case(Step, kw_only=True):
    name: str
    steps: list[Step] = []
    files: dict[str, str] = {}
    layouts: Literal["all"] | list[str] | None = None
    budget_ms: float | None = None


class Cases(_Table):
    hooks: str
    case: list[Case]
    version: Literal[1] = 1
    files: dict[str, str] = {}
    layouts: Literal["all"] | list[str] | None = None
    budget_ms: float | None = None


class CaseFile(pytest.Module):
    """A module made of one function for each case, so that fixtures, markers and syrupy work as usual."""

    def _getobj(self) -> ModuleType:
        module = ModuleType(self.path.stem)
        try:
            cases = msgspec.convert(read_toml(str(self.path)), Cases)
            for case in cases.case:
                _validate(case, cases)
                name = "test_" + re.sub(r"\W+", "_", unicodedata.normalize("NFC", case.name)).strip("_")
                if hasattr(module, name):
                    raise ValueError(f"two cases are called {case.name!r}; rename one")
                setattr(module, name, _test_function(name, case, cases, self.path.parent))
        except (OSError, ValueError, HarnessError) as error:
            raise self.CollectError(f"{self.path.name}: {error}") from error
        return module

    def funcnamefilter(self, name: str) -> bool:
        return name.startswith("test_")


def _validate(case: Case, cases: Cases) -> None:
    if case.steps and (case.actions or case.expect):
        raise ValueError(f"case {case.name!r} has `steps` and a step of its own; move that into `steps`")
    for step in case.steps or [case]:
        if len(step.actions) != 1:
            raise ValueError(f"each step of case {case.name!r} needs exactly one of {', '.join(ACTIONS)}")
        if (step.output or step.exit_code) and step.shell is None:
            raise ValueError(f"case {case.name!r} has `output` or `exit_code`, which only `shell` takes")
        if step.expect == Expect():
            raise ValueError(
                f"case {case.name!r} has an empty `expect`; fill it, or remove it for a snapshot"
            )
    layouts = case.layouts or cases.layouts
    for name in layouts if isinstance(layouts, list) else ():
        find_layout(name)


def _test_function(name: str, case: Case, cases: Cases, folder: Path) -> Callable[..., None]:
    steps = case.steps or [case]

    def test(hookrig: Rig, snapshot: object) -> None:
        __tracebackhide__ = True
        hookrig.load(folder / cases.hooks)
        _write_files(cases.files | case.files, hookrig.sandbox.project)
        for step in steps:
            result = _take(step, hookrig, folder)
            if step.expect:
                _check(step.expect, result)
            else:
                assert result == snapshot

    test.__name__ = name
    settings: dict[str, Any] = {
        "layouts": case.layouts or cases.layouts,
        "budget_ms": case.budget_ms or cases.budget_ms,
    }
    if any(step.payload for step in steps):
        settings["engine"] = "replay"
    pytest.mark.hookrig(**settings)(test)
    return test


def _write_files(files: dict[str, str], project: Path) -> None:
    for name, text in files.items():
        path = project / name
        if not path.resolve().is_relative_to(project):
            raise HarnessError(f"{name} under `files` is outside the project; give a relative path")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def _take(step: Step, rig: Rig, folder: Path) -> Result:
    [action] = step.actions
    if step.shell is not None:
        return rig.shell(step.shell, output=step.output, exit_code=step.exit_code)
    if step.mcp:
        return rig.mcp(step.mcp.server, step.mcp.tool, step.mcp.arguments, result=step.mcp.result)
    if step.payload is not None:
        return rig.send(folder / step.payload if (folder / step.payload).is_file() else step.payload)
    value = getattr(step, action)
    result: Result = getattr(rig, action)() if value is True else getattr(rig, action)(value)
    return result


def _check(expect: Expect, result: Result) -> None:
    __tracebackhide__ = True
    if expect.status:
        statuses = {run.status for run in result.runs}
        # Hooks that complete beside one that blocks are no surprise; any other mixture is.
        assert statuses - ({"completed"} - {expect.status}) == {expect.status}, f"the step gave\n{result}"
    found = {"context": result.context, "feedback": result.feedback, "warning": result.warnings}
    for kind, text in found.items():
        wanted, text = getattr(expect, kind), normalise(text, result.sandbox)
        if wanted is not None:
            assert wanted in text if wanted else not text, f"expected {kind} {wanted!r}, but it was {text!r}"
    if expect.written is not None:
        assert sorted(result.written) == sorted(expect.written)
