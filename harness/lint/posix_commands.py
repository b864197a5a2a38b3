"""Follow a command line as sh, bash and zsh would, without running it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...generator.problems import quoted
from ..plugin_layout import paste_variables
from . import places as at
from .places import Fault, Places, spelt
from .programs import ALWAYS_FOUND, SCRIPT_SUFFIX, SHELL_BUILTINS, find_roles
from .shell_syntax import KEYWORDS, Command, Part, ShellSyntaxError, TooIntricate, Word, parse_shell
from .variables import is_never_set, variable_fault

MAX_VALUE = 4096

_MAKERS = {"cp", "mv", "ln", "tee", "install", "chmod", "curl", "wget", "make", "cargo", "tsc"}
_HARMLESS = {"echo", "printf", "true", ":", "exit", "false"}
_CANNOT_START = {"missing-script", "missing-program", "not-executable", "broken-shebang"}
_DECLARERS = {"export", "local", "readonly", "declare", "typeset"}
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=")
_INHERITED = {"HOME": at.HOME, "PWD": at.START}
_KNOWN_FOLDERS = frozenset(at.FOLDERS) - {at.UNKNOWN}


@dataclass
class Walk:
    """The state of the shell so far. A subshell is a copy that shares `faults` and `scripts`."""

    places: Places
    variables: dict[str, str]
    cwd: str = at.START
    # Once the line tests for something, a file or variable that it then uses may well be optional.
    guarded: bool = False
    looks_for_programs: bool = False
    # The same goes for a file that the line may have made itself.
    makes_files: bool = False
    # After `source`, `eval` or a change to PATH, any variable may be set and any program found.
    altered: bool = False
    # A line that asks whether a value is empty is ready for unset variables.
    tests_values: bool = False
    # Whether a command that does some work gets to start. Substitutions only serve their own command.
    works: bool = False
    depth: int = 0
    faults: list[Fault] = field(default_factory=list)
    scripts: list[Path] = field(default_factory=list)

    def subshell(self) -> "Walk":
        return replace(self, variables=dict(self.variables), works=False, depth=self.depth + 1)

    def line(self, text: str) -> None:
        try:
            self.commands(parse_shell(text, self.depth))
        except TooIntricate:
            pass
        except ShellSyntaxError as error:
            fix = "Put paths and text in double quotes, and close each quote."
            self.faults.append(Fault("shell-syntax", f"the shell cannot read this command: {error}", fix))

    def commands(self, commands: list[Command]) -> None:
        shells: dict[tuple[int, ...], Walk] = {}
        is_cut_off = False
        for command, following in zip(commands, [*commands[1:], None], strict=False):
            rescue = following.words[:1] if following and command.after == "||" else []
            has_other_way = any(word.source not in _HARMLESS | KEYWORDS for word in rescue)
            shell = self
            for end in range(1, len(command.groups) + 1):
                shell = shells.setdefault(command.groups[:end], shell.subshell())
            is_cut_off &= command.before in ("&&", "|")
            works = shell.command(command, optional=has_other_way or command.before == "||")
            self.works |= bool(works) and not is_cut_off
            is_cut_off |= works is False and command.after == "&&"
            self.guarded |= shell.guarded
            self.looks_for_programs |= shell.looks_for_programs

    def command(self, command: Command, optional: bool) -> bool | None:
        """False if the command cannot start, and None if it only serves the rest of the line."""
        words = self.assignments(command.words)
        names = [word.source if word.literal is None else word.literal for word in words]
        name = names[0] if names else ""
        self.note_tests(names)
        roles = find_roles(names)
        files = (roles.program, roles.script) if roles else ()
        values = [self.value(word.parts, index in files) for index, word in enumerate(words)]
        outputs = [self.value(word.parts) for word in command.redirections]
        splits = name not in _HARMLESS and name != "[[" and "]]" not in names
        self.check_quotes([*(words if splits else ()), *command.redirections])
        is_message = name in ("echo", "printf") and command.before != "||"
        works = True if is_message or (name and name not in SHELL_BUILTINS) else None
        if name in ("cd", "pushd"):
            self.change_folder(values[1:])
        elif name in ("read", "for", "mapfile", "readarray"):
            self.variables |= dict.fromkeys(names[1:], at.UNKNOWN)
        elif roles:
            # A line goes on without a profile that it could not source, unless && stops it.
            optional |= name in (".", "source") and command.after not in ("&&", "")
            known = len(self.faults)
            for index in (index for index in files if index is not None):
                self.run(words, values, index, executed=index == roles.program, optional=optional)
            if any(fault.rule in _CANNOT_START for fault in self.faults[known:]):
                works = False
            elif roles.inner is not None:
                works = self.inner_shell(values[roles.inner], names[: roles.inner])
        self.altered |= name in (".", "source", "eval")
        self.makes_files |= name in _MAKERS or any(SCRIPT_SUFFIX.search(path) for path in outputs)
        return works

    def note_tests(self, names: list[str]) -> None:
        name = names[0] if names else ""
        if name in ("which", "type", "hash") or names[:2] == ["command", "-v"]:
            self.looks_for_programs = True
            self.guarded |= any("/" in word or "$" in word for word in names)
        self.guarded |= name in ("[", "[[", "test") or "]]" in names

    def inner_shell(self, line: str, before: list[str]) -> bool:
        """Follow `sh -c LINE`, and say whether it works. What the outer shell expands is bare text to it."""
        if at.UNKNOWN in line:
            return True
        inner = self.subshell()
        inner.altered |= any(re.fullmatch(r"-\w*[li]\w*|--login", option) for option in before)
        inner.variables |= {found[1]: at.UNKNOWN for found in map(_ASSIGNMENT.match, before) if found}
        inner.line(line)
        return inner.works

    def assignments(self, words: list[Word]) -> list[Word]:
        """Take in the leading keywords and assignments, and return the words after them."""
        is_declaration = False
        for index, word in enumerate(words):
            is_declaration |= word.source in _DECLARERS
            if found := _ASSIGNMENT.match(word.source):
                first = replace(word.parts[0], text=word.parts[0].text[found.end() :])
                self.assign(found[1], self.value([first, *word.parts[1:]]))
            elif is_declaration:
                # `export "$line"` and `export $(cat .env)` may set anything.
                self.altered |= word.literal is None or "=" in word.literal
            elif word.source not in KEYWORDS:
                return words[index:]
        return []

    def assign(self, name: str, value: str) -> None:
        # Which of two assignments holds depends on a test.
        is_unsure = self.guarded and self.variables.get(name, value) != value
        self.variables[name] = at.UNKNOWN if is_unsure else value
        self.altered |= name == "PATH"

    def change_folder(self, arguments: list[str]) -> None:
        folder = next((value for value in arguments if value not in ("--", "-P", "-L")), at.HOME)
        is_known = folder != "-" and at.UNKNOWN not in folder and not self.guarded
        self.cwd = (folder if at.is_absolute(folder) else f"{self.cwd}/{folder}") if is_known else at.UNKNOWN

    def value(self, parts: list[Part], is_file: bool = False) -> str:
        pieces = [self.part(part, is_file) for part in parts]
        first = next((part for part in parts if part.text), None)
        text = "".join(pieces)
        if first and first.kind == "text" and not first.quote and text.startswith("~"):
            text = (at.HOME if text[1:2] in ("", "/") else at.UNKNOWN) + text[1:]
        return text if len(text) <= MAX_VALUE else at.UNKNOWN

    def part(self, part: Part, is_file: bool) -> str:
        if part.kind == "variable":
            return self.variable(part, is_file)
        if part.kind == "substitution":
            self.subshell().commands(part.commands)
            first = " ".join(word.source for word in part.commands[0].words) if part.commands else ""
            if first == "git rev-parse --show-toplevel" and all(c.before == "||" for c in part.commands[1:]):
                return at.PROJECT if self.cwd[0] in (at.START, at.PROJECT) else at.UNKNOWN
            return self.cwd if first in ("pwd", "pwd -P") else at.UNKNOWN
        return part.text if part.kind == "text" else at.UNKNOWN

    def variable(self, part: Part, is_file: bool) -> str:
        name = part.text
        if name in self.variables and part.operator != "+":
            return self.cwd if name == "PWD" else self.variables[name]
        if part.operator:
            has_default = part.operator in "-="
            default = self.value(part.operand, is_file) if has_default else ""
            value = default if default and is_never_set(name) else at.UNKNOWN
            value = at.CODEX_HOME if name == "CODEX_HOME" and default == f"{at.HOME}/.codex" else value
            self.variables |= {name: value} if part.operator == "=" else {}
            if part.operator != "?":
                return value
        fault = variable_fault(name, self.places.target, leads_to_script=is_file)
        # A script behind a variable that is never set is never run, even if the file is tested for.
        is_in_vain = is_file and is_never_set(name)
        if fault and not (self.altered or self.tests_values) and (is_in_vain or not self.guarded):
            self.faults.append(fault)
        return at.CODEX_HOME if name == "CODEX_HOME" else at.UNKNOWN

    def check_quotes(self, words: Iterable[Word]) -> None:
        for word in words:
            if any(not part.quote and self.is_folder(part) for part in word.parts):
                source = spelt(word.source)
                bare = source.replace('"', "")
                message = f"{source[:200]} is not in quotes, so it breaks where the path has a space"
                self.faults.append(Fault("unquoted-path", message, f'Write "{bare[:200]}".'))

    def is_folder(self, part: Part) -> bool:
        if part.kind == "variable" and part.operator in "-=" and any(map(self.is_folder, part.operand)):
            return any(not inner.quote for inner in part.operand)
        if part.kind == "text":
            return not _KNOWN_FOLDERS.isdisjoint(part.text)
        if part.kind == "variable":
            value = self.variables.get(part.text, at.CODEX_HOME if part.text == "CODEX_HOME" else "")
            return part.operator != "+" and " " not in value and not _KNOWN_FOLDERS.isdisjoint(value)
        return bool(re.match(r"(\$\(|`)\s*(pwd|dirname|realpath|git rev-parse --show-toplevel)\b", part.text))

    def run(
        self, words: list[Word], values: list[str], index: int, *, executed: bool, optional: bool
    ) -> None:
        value, optional = values[index], optional or self.guarded or self.makes_files
        if fault := _pasted_character(words[index], executed):
            self.faults.append(fault)
            return
        if executed and "/" not in value and not at.is_absolute(value):
            is_sure = not (optional or self.altered or self.looks_for_programs or {*value} & {*at.FOLDERS})
            if is_sure and value not in ALWAYS_FOUND:
                self.faults += self.places.program_faults(value)
            return
        # An unquoted variable may hold a program together with its arguments.
        if " " in value and any(part.kind == "variable" and not part.quote for part in words[index].parts):
            return
        path = value if at.is_absolute(value) else f"{self.cwd}/{value.removeprefix('./')}"
        fault = (
            None if self.places.exists(path) else self.misspelling(words[index], path, values[index + 1 :])
        )
        self.faults += [fault] if fault else self.places.faults(path, executed=executed, optional=optional)
        self.scripts += filter(None, [self.places.locate(path)])

    def misspelling(self, word: Word, path: str, later: list[str]) -> Fault | None:
        """A cause, in the way the word is written, for a file not being found."""
        source = spelt(word.source)[:200]
        if re.match(r"""["']~/""", source):
            return Fault("unexpanded-path", f"the shell leaves ~ as it is in {source}", 'Write "$HOME/...".')
        if any(part.quote == "'" and re.match(r"\$[{(\w]", part.text) for part in word.parts[:1]):
            return Fault("unexpanded-path", f"the shell expands nothing in {source}", "Use double quotes.")
        for count in range(1, min(len(later), 8) + 1):
            whole = " ".join([path, *later[:count]])
            if self.places.exists(whole):
                message = f"the shell splits {quoted(spelt(whole), 300)} at its spaces"
                return Fault("unquoted-path", message, "Put the path in double quotes.", "error")
        return None


def _pasted_character(word: Word, is_program: bool) -> Fault | None:
    """Documents and input methods turn spaces and quotes into look-alikes."""
    pattern = r"^[“”‘’]|^[\w.]*[\xa0\u200b\u3000]" if is_program else "^[“”‘’]"
    if found := re.match(pattern, word.source):
        message = f"{quoted(spelt(word.source))} holds U+{ord(found[0][-1]):04X}, a letter to the shell"
        return Fault("shell-syntax", message, "Type it again, with plain spaces and straight quotes.")
    return None


def paste_plugin_folders(command: str, places: Places) -> str:
    return paste_variables(command, at.PLUGIN_VALUES) if places.target.kind == "plugin" else command


def read_posix_command(command: str, places: Places) -> Walk:
    walk = Walk(places, _INHERITED | (at.PLUGIN_VALUES if places.target.kind == "plugin" else {}))
    walk.tests_values = bool(re.search(r"""(\[|test|!|&&|\|\||-[ao]) +-[nz] |\[ +"\$\w+" +\]""", command))
    walk.line(paste_plugin_folders(command, places))
    walk.faults = [
        replace(each, is_partial=walk.works and each.rule in _CANNOT_START) for each in walk.faults
    ]
    return walk
