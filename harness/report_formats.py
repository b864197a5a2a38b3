"""Findings for programs to read: JSON, JUnit XML and GitHub annotations."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..generator.events import format_version
from .findings import Finding, shown_path
from .report_terminal import explanation, printable
from .targets import Target

FORMAT_VERSION = 1

_GITHUB_DATA = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_GITHUB_PROPERTY = _GITHUB_DATA | {ord(":"): "%3A", ord(","): "%2C"}


def json_report(targets: Sequence[Target], findings: Sequence[Finding], extra: Mapping[str, Any]) -> str:
    files = {
        file.path: {"file": shown_path(file.path), "hooks": len(file.handlers), "dropped": file.dropped}
        for target in targets
        for file in target.files
    }
    document = {
        "version": FORMAT_VERSION,
        "codex_version": format_version(targets[0].version) if targets else None,
        "ok": not any(finding.is_problem for finding in findings),
        "files": list(files.values()),
        "findings": [_as_json(finding) for finding in findings],
    }
    return json.dumps(document | dict(extra), indent=2)


def _as_json(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "file": shown_path(finding.file),
        "line": finding.line,
        "also_at": finding.also_at,
        "message": finding.message,
        "fix": finding.fix,
        "reproduce": finding.reproduce,
        "event": finding.handler and finding.handler.event,
        "command": finding.command,
        "detail": finding.detail,
    }


def _plain_text(finding: Finding) -> str:
    rows = [f"{label} {text}" if label == "|" else f"{label}: {text}" for label, text in explanation(finding)]
    return "\n".join([printable(finding.message), *rows])


def github_report(findings: Sequence[Finding]) -> str:
    # GitHub places an annotation only by a path from the top of the checkout.
    top = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    lines = []
    for finding in findings:
        level = "notice" if finding.severity == "note" else finding.severity
        path = finding.file.relative_to(top) if finding.file.is_relative_to(top) else finding.file
        place = f"file={path.as_posix().translate(_GITHUB_PROPERTY)},line={finding.line}"
        text = _plain_text(finding).translate(_GITHUB_DATA)
        lines.append(f"::{level} {place},title=hookrig {finding.rule}::{text}\n")
    return "".join(lines)


def junit_report(command: str, targets: Sequence[Target], findings: Sequence[Finding]) -> bytes:
    """A failing case for each error or warning, and a passing one for each note and each sound hook."""
    from xml.etree import ElementTree

    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name=f"hookrig {command}")

    def add_case(name: str, path: Path, line: int) -> ElementTree.Element:
        file = printable(shown_path(path))
        title = f"{name} at line {line}"
        return ElementTree.SubElement(
            suite, "testcase", classname=file, name=title, file=file, line=str(line)
        )

    for finding in findings:
        case = add_case(finding.rule, finding.file, finding.line)
        if finding.is_problem:
            body = ElementTree.SubElement(case, "failure", type=finding.severity)
            body.set("message", printable(finding.message))
        else:
            body = ElementTree.SubElement(case, "system-out")
        body.text = _plain_text(finding)
    faulty = {finding.handler for finding in findings if finding.is_problem}
    for handler in dict.fromkeys(handler for target in targets for handler in target.handlers):
        if handler not in faulty:
            add_case(f"{handler.event} hook", handler.source, handler.line)
    failures = sum(finding.is_problem for finding in findings)
    for element in (suites, suite):
        element.attrib |= {"tests": str(len(suite)), "failures": str(failures), "errors": "0"}
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)
    return document + b"\n"
