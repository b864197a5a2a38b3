"""Findings for a person to read."""

import re
from collections import Counter
from collections.abc import Sequence

from typer import style

from .findings import Finding, shown_path
from .targets import Target

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
# A hook's text must not move the cursor, and XML cannot hold most of these at all.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` on one line, with control characters spelt out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def explanation(finding: Finding) -> list[tuple[str, str]]:
    """The labelled lines under a finding's message."""
    rows = []
    if finding.handler:
        label = finding.command or ""
        rows.append(("hook", f"{finding.handler.event}: {label[:200]}{'...' if len(label) > 200 else ''}"))
    rows += [("|", line) for line in (finding.detail or "").splitlines()]
    if finding.also_at:
        lines = ", ".join(map(str, finding.also_at[:20])) + (", ..." if finding.also_at[20:] else "")
        rows.append(("also", f"at line{'s' if finding.also_at[1:] else ''} {lines}"))
    rows.append(("fix", finding.fix))
    if finding.reproduce:
        rows.append(("see", finding.reproduce))
    return [(label, printable(text)) for label, text in rows]


def terminal_report(targets: Sequence[Target], findings: Sequence[Finding], summary: str = "") -> str:
    return "\n\n".join([*map(finding_block, findings), _last_line(targets, findings, summary)])


def finding_block(finding: Finding) -> str:
    place = style(f"{printable(shown_path(finding.file))}:{finding.line}:", bold=True)
    title = style(f"{finding.severity} [{finding.rule}]", fg=_COLOURS[finding.severity], bold=True)
    rows = [f"  {style(f'{label:>4}', dim=True)}  {text}" for label, text in explanation(finding)]
    return "\n".join([f"{place} {title} {printable(finding.message)}", *rows])


def _last_line(targets: Sequence[Target], findings: Sequence[Finding], summary: str) -> str:
    files = {file.path: file for target in targets for file in target.files}
    hooks = sum(len(file.handlers) for file in files.values())
    counts: Counter[str] = Counter(finding.severity for finding in findings)
    parts = [counted(number, name) for name in _COLOURS if (number := counts[name])]
    failed = any(finding.is_problem for finding in findings)
    verdict = ", ".join(parts if failed else ["No problems", *parts])
    scope = f"Codex loads {counted(hooks, 'hook')} from {counted(len(files), 'file')}."
    return f"{style(f'{verdict}.', fg='red' if failed else 'green', bold=True)} {scope} {summary}".rstrip()
