"""Paths as a command names them, and what is wrong with the files there."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...generator.codex_config import find_home
from ...generator.problems import quoted
from ..plugin_layout import DATA_VARIABLES, ROOT_VARIABLES
from ..rules import Severity
from ..targets import Target, repository_root

# A value is text in which these private-use characters stand for what is known only when a hook runs.
START, PROJECT, HOME, CODEX_HOME, PLUGIN_ROOT, PLUGIN_DATA, UNKNOWN = FOLDERS = tuple(
    map(chr, range(0xF8F0, 0xF8F7))
)
_SPELLINGS = {
    START: "$PWD",
    PROJECT: "$(git rev-parse --show-toplevel)",
    HOME: "$HOME",
    CODEX_HOME: "$CODEX_HOME",
    PLUGIN_ROOT: "${PLUGIN_ROOT}",
    PLUGIN_DATA: "${PLUGIN_DATA}",
    UNKNOWN: "...",
}
PLUGIN_VALUES = dict.fromkeys(ROOT_VARIABLES, PLUGIN_ROOT) | dict.fromkeys(DATA_VARIABLES, PLUGIN_DATA)
# A fresh checkout lacks these until something installs or builds them.
_GENERATED = {"node_modules", ".venv", "venv", "vendor", "dist", "build", "target"}


@dataclass(frozen=True)
class Fault:
    rule: str
    message: str
    fix: str
    # Where it differs from the rule's usual one.
    severity: Severity | None = None
    # The hook can still run, as when only one command of its line is missing.
    is_partial: bool = False


def home_of(target: Target) -> Path:
    """The Codex home that these hooks are loaded with."""
    return target.root if target.kind == "home" else find_home().path


def spelt(value: str) -> str:
    return value.translate(str.maketrans(_SPELLINGS))


def is_absolute(value: str) -> bool:
    return value.startswith(("/", *FOLDERS)) or bool(re.match(r"[A-Za-z]:[/\\]", value))


@dataclass(frozen=True)
class Places:
    """Finds on this machine the files that the commands of one hook file name."""

    target: Target
    source: Path

    def locate(self, value: str) -> Path | None:
        """Where `value` leads, if that can be told. START counts as the top of the project."""
        head, rest = value[:1], value[1:]
        if any(mark in rest for mark in FOLDERS) or re.search(r"[*?{\0]", rest):
            return None
        if head not in FOLDERS:
            return Path(value) if os.path.isabs(value) and (os.name != "nt" or head != "/") else None
        target = self.target
        if head == HOME and target.kind == "home" and rest.startswith("/.codex/"):
            head, rest = CODEX_HOME, rest.removeprefix("/.codex")
        in_home = target.kind == "home" and target.root.name == ".codex"
        folders = {
            START: self.source.parents[1] if target.kind == "project" else target.project,
            PROJECT: target.project,
            HOME: target.root.parent if in_home else Path(os.path.expanduser("~")),
            CODEX_HOME: home_of(target),
            PLUGIN_ROOT: target.root if target.kind == "plugin" else None,
        }
        folder = folders.get(head)
        return Path(f"{folder}{rest}") if folder else None

    def exists(self, value: str) -> bool:
        path = self.locate(value)
        return path is not None and os.path.exists(path)

    def nearby(self, value: str) -> Path | None:
        """A file beside the hook file whose path ends as `value` does."""
        steps = [step for step in value.split("/")[1:] if step not in ("", ".", "..")][-6:]
        tails = ["/".join(steps[start:]) for start in range(len(steps))]
        folders = (self.source.parent, self.source.parent / "hooks", self.target.root)
        paths = (folder / tail for tail in tails for folder in folders)
        return next((path for path in paths if os.path.isfile(path)), None)

    def faults(self, value: str, *, executed: bool, optional: bool) -> Iterator[Fault]:
        """A program is `executed`, unlike a script that one reads. A file is `optional` once tested for."""
        path = self.locate(value)
        found = path is not None and os.path.exists(path)
        if value.startswith(START) and (found or self.target.project is None):
            yield from self._relative(value, optional)
        if path and found and executed:
            yield from _execution_faults(path)
        elif path and not found and not optional:
            yield from self._missing(value, path)

    def anchored(self, path: Path) -> str:
        """A way to name `path` that holds wherever Codex starts."""
        root = self.target.project or self.target.root
        anchors = {"plugin": "${PLUGIN_ROOT}", "home": "${CODEX_HOME:-$HOME/.codex}"}
        anchor = anchors.get(self.target.kind, spelt(PROJECT) if repository_root(root) else None)
        path = Path(os.path.normpath(path))
        if anchor and path.is_relative_to(root):
            return f'"{anchor}/{path.relative_to(root).as_posix()}"'
        return f'"{path.as_posix()}"'

    def _relative(self, value: str, optional: bool) -> Iterator[Fault]:
        name = quoted(spelt(value[2:]))
        message = f"{name} is looked up in the folder where Codex starts"
        if path := self.locate(value):
            yield Fault(
                "relative-path", f"{message}, so it breaks in a subfolder", f"Write {self.anchored(path)}."
            )
        elif beside := self.nearby(value):
            message += f", not in the {self.target.kind}'s own"
            yield Fault("relative-path", message, f"Write {self.anchored(beside)}.", "error")
        elif not optional and UNKNOWN not in value:
            yield Fault(
                "relative-path", f"{message}, and these hooks run in every project", "Use a full path."
            )

    def _missing(self, value: str, path: Path) -> Iterator[Fault]:
        beside = self.nearby(value)
        # A loose file, or a .codex folder kept among dotfiles, is yet to be copied into place.
        to_install = value[0] in (HOME, CODEX_HOME) and self.target.kind == "project"
        if beside and (to_install or (self.target.kind == "file" and value[0] in FOLDERS)):
            if value[0] == START:
                yield from self._relative(value, optional=False)
            return
        message = f"{quoted(os.path.normpath(path), 300)} does not exist"
        absent = next(above for above in (*reversed(path.parents), path) if not os.path.exists(above))
        if absent.name in _GENERATED and value[0] in (START, PROJECT, PLUGIN_ROOT):
            yield Fault("missing-script", message, f"Install or build {absent.name} first.", "note")
        elif beside:
            yield Fault(
                "missing-script", message, f"If you mean the one nearby, write {self.anchored(beside)}."
            )
        else:
            yield Fault("missing-script", message, "Correct the path, or restore the file.")

    def program_faults(self, name: str) -> Iterator[Fault]:
        """For a program that the shell looks up on PATH."""
        if shutil.which(name):
            return
        beside = self.nearby(f"/{name}")
        if beside and "." in name:
            message = f"the shell looks for {quoted(name)} on PATH, not beside the hook file"
            yield Fault("missing-script", message, f"Write {self.anchored(beside)}.")
            return
        fix = "Install it where Codex runs, or name it by its full path."
        # Only a home belongs to this machine. Other sets are also linted where their hooks never run.
        severity: Severity = "warning" if self.target.kind == "home" or "." in name else "note"
        yield Fault("missing-program", f"{quoted(name)} is not on PATH here", fix, severity)


def read_script(path: Path, limit: int = 200_000) -> bytes:
    """The start of a regular file, or nothing. Opening a pipe or a device could block."""
    try:
        if os.path.isfile(path):
            with path.open("rb") as file:
                return file.read(limit)
    except OSError:
        pass
    return b""


def _execution_faults(path: Path) -> Iterator[Fault]:
    name = quoted(os.path.normpath(path), 300)
    if path.is_dir():
        yield Fault("not-executable", f"{name} is a folder", "Name the program inside it.")
        return
    if not os.access(path, os.X_OK):
        fix = "Run chmod +x on it, or put its interpreter in front."
        yield Fault("not-executable", f"{name} is not executable", fix)
    first = read_script(path, 512).split(b"\n")[0]
    interpreter = re.match(rb"#!\s*(/[^\s\0]+)", first)
    if first.startswith(b"\xef\xbb\xbf#!"):
        yield Fault(
            "broken-shebang", f"a byte order mark hides the #! line of {name}", "Save it without one."
        )
    elif interpreter and first.endswith(b"\r") and os.name != "nt":
        yield Fault("broken-shebang", f"the #! line of {name} ends in CRLF", "Save it with LF line ends.")
    elif interpreter and os.name != "nt" and not os.path.exists(interpreter[1]):
        message = f"the #! line of {name} names {quoted(os.fsdecode(interpreter[1]))}, which does not exist"
        yield Fault("broken-shebang", message, "Name an installed interpreter, as in #!/usr/bin/env python3.")
    elif (
        first and not first.startswith(b"#!") and path.suffix in (".py", ".js", ".mjs", ".cjs", ".ts", ".rb")
    ):
        message = f"{name} has no #! line, so the shell reads it as a shell script"
        yield Fault("broken-shebang", message, "Add a #! line, or put its interpreter in front.")
