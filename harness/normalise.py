"""Take what differs between machines, layouts and runs out of a hook's text."""

import json
import re
from pathlib import Path

from .sandbox import Sandbox

UUID = re.compile(r"(?<![0-9a-z])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
_VOLATILE = (
    (re.compile(r"\r\n"), "\n"),
    (UUID, "<id>"),
    (re.compile(r"\b(?:call_[0-9a-f]{24}|exec-<id>)"), "<call>"),
    (re.compile(r"\b\d{4}-\d\d-\d\d[T ]\d\d[:-]\d\d(?:[:-]\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?"), "<time>"),
    (re.compile(r"(?<=sessions/)\d{4}/\d\d/\d\d"), "<date>"),
    (re.compile(r"(?<=Wall time: )[\d.]+"), "0"),
)
_PATH_TAIL = re.compile(r"<(?:project|codex_home|home|temp|sandbox)>(?:(?:\\+|/)[^\s\\/\"']+)+")


def spellings(path: Path) -> set[str]:
    """The ways in which a program may print `path`."""
    plain = {spelling for form in (path, path.resolve()) for spelling in (str(form), form.as_posix())}
    escaped = {
        json.dumps(text, ensure_ascii=only_ascii)[1:-1] for text in plain for only_ascii in (True, False)
    }
    return plain | escaped


def normalise(text: str, sandbox: Sandbox) -> str:
    """`text` with placeholders for the sandbox's paths and for ids and times, and with plain line ends."""
    if sandbox.cwd != sandbox.project:
        # The starting folder itself stands for the project, but a file below it keeps its true place.
        for spelling in spellings(sandbox.cwd):
            text = re.sub(re.escape(spelling) + r"(?![\w/\\])", "<project>", text)
    folders = {
        "project": sandbox.project,
        "codex_home": sandbox.codex_home,
        "home": sandbox.home,
        "temp": sandbox.temp,
        "sandbox": sandbox.root,
    }
    for name, folder in folders.items():
        for spelling in sorted(spellings(folder), key=len, reverse=True):
            text = text.replace(spelling, f"<{name}>")
    text = _PATH_TAIL.sub(lambda found: re.sub(r"\\+", "/", found[0]), text)
    for pattern, placeholder in _VOLATILE:
        text = pattern.sub(placeholder, text)
    return text
