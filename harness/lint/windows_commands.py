"""Read a command line as PowerShell would, which is where Codex sends it on Windows."""

import os
import re
from collections.abc import Iterator
from shutil import which

from ...generator.problems import quoted
from . import places as at
from .places import Fault, Places, spelt
from .posix_commands import paste_plugin_folders
from .programs import SCRIPT_SUFFIX, find_roles
from .variables import is_never_set, variable_fault

_SINGLE = r"'(?:[^']|'')*+'"
_DOUBLE = r'''"(?:[^"`$]|""|`.|\$\((?:[^()]|\([^()]*+\))*+\)|\$)*+"'''
_TOKEN = re.compile(
    rf"""&&|\|\||[;|\n{{}}()]|(?:{_SINGLE}|{_DOUBLE}|`.|\$\{{[^}}]*+\}}|\$\([^()]*+\)|[^\s;|{{}}()'"&]|(?<=>)&)++|\S""",
    re.DOTALL,
)
_SEPARATORS = ("&&", "||", ";", "|", "\n", "{", "}", "(", ")")
_VARIABLE = re.compile(r"(?<!`)\$\{?(env:)?([A-Za-z_]\w*+)(?!:)", re.IGNORECASE)
_CMD_VARIABLE = re.compile(r"(?<![\w%])%([A-Z_]{2,}|\w+(?=%[\\/]))%")
_AUTOMATIC = re.compile(
    r"_|args|error|false|home|host|input|is(windows|linux|macos)|lastexitcode|matches|myinvocation|null|pid"
    r"|profile|ps\w+|pwd|true|\w+preference|outputencoding|executioncontext",
    re.IGNORECASE,
)
_FOLDERS = {
    r"\$\(git rev-parse --show-toplevel\)": at.PROJECT,
    r"\$env:USERPROFILE|\$HOME|~": at.HOME,
    r"\$env:(CLAUDE_)?PLUGIN_ROOT": at.PLUGIN_ROOT,
}
# The start of a statement, in another shell's language.
_FOREIGN = {
    "sh": re.compile(
        r"\[\[? |(test|command) -|(export|exec|source|then|fi|\w+=\S*) |if [^(]|/(usr|bin|opt)/"
    ),
    "cmd.exe": re.compile(r"(?i)call |if (not )?(exist|defined) |for /|cd /d |set \"?\w+=|@echo "),
}


def looks_like_windows(command: str) -> bool:
    # Under WSL, a Linux shell starts these two as it does any other program.
    if os.name != "nt" and (found := re.match(r"\s*((powershell|cmd)\.exe)\s", command)) and which(found[1]):
        return False
    pattern = r"""\s*(&\s|(powershell|cmd)(\.exe)?\s|(\S+\s+)?["']?([A-Z]:[\\/]|%\w+%[\\/]|\$env:))"""
    return bool(re.match(pattern, command, re.IGNORECASE)) and not command.startswith(("echo", "printf"))


def powershell_faults(command: str, places: Places) -> Iterator[Fault]:
    """Why PowerShell cannot run `command`, leaving aside whether its files exist."""
    tokens = _TOKEN.findall(paste_plugin_folders(command, places))
    if "--%" in tokens or "@'" in command or '@"' in command:
        return
    fault = next(_syntax_faults(tokens), None)
    if fault:
        yield fault
        return
    yield from _variable_faults(tokens, places)
    for token in tokens:
        if token.startswith((at.PLUGIN_ROOT, at.PLUGIN_DATA)):
            message = f"{spelt(token)[:200]} is not in quotes, so it breaks where the path has a space"
            yield Fault("unquoted-path", message, f'Write "{spelt(token)[:200]}".')
    if operator := next((token for token in tokens if token in ("&&", "||")), None):
        message = f"{operator} needs PowerShell 7, and Windows comes with 5.1"
        yield Fault("windows-command", message, "Write ; and test $LASTEXITCODE.", "warning")


def _statements(tokens: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each run of words, with the separator before it."""
    separator, words = "", []
    for token in (*tokens, ";"):
        if token not in _SEPARATORS:
            words.append(token)
            continue
        if words:
            yield separator, words
        separator, words = token, []


def _syntax_faults(tokens: list[str]) -> Iterator[Fault]:
    def fault(message: str, fix: str) -> Fault:
        return Fault("windows-command", message, fix)

    if "'" in tokens or '"' in tokens:
        yield fault("a quote is never closed; in PowerShell \\ does not escape one", 'Write `" or "".')
    for separator, words in _statements(tokens):
        if separator in ("(", ")", "}"):
            continue
        if _is_uncalled_program(words, is_whole=len(words) == len(tokens)):
            message = f"PowerShell reads {spelt(words[0])[:200]} as a value, not as a program to run"
            yield fault(message, "Put & in front of it, and the path in quotes.")
        for shell, pattern in _FOREIGN.items():
            if separator != "{" and pattern.match(" ".join(words)):
                message = f"{quoted(spelt(' '.join(words)), 40)} is written for {shell}, not for PowerShell"
                yield fault(message, "Rewrite it for PowerShell, or move the logic into the script.")
        is_for_cmd = any(re.fullmatch(r"(?i)cmd(\.exe)?", word) for word in words[:2])
        for word in words:
            if not is_for_cmd and (found := _CMD_VARIABLE.search(word)):
                yield fault(f"PowerShell does not expand {found[0]}", f"Write $env:{found[1]}.")
            if re.fullmatch(r"<.*|(\d?>>?)?/dev/null", word):
                yield fault(
                    f"PowerShell has no {quoted(word, 40)}", "Use a pipe for input, and >$null for output."
                )
            if word[0] != "'" and (found := re.search(r"\$\{\w+:[-=+?]", word)):
                yield fault(f"PowerShell has no defaults like {found[0]}...}}", "Test $env:NAME with if.")


def _is_uncalled_program(words: list[str], is_whole: bool) -> bool:
    first, rest = words[0], words[1:]
    if re.match(r"\$(env:\w+|\w+|\(.*\))[\\/][A-Za-z.]", first, re.IGNORECASE):
        return True
    if first[0] not in "\"'" or first[-1] != first[0]:
        return False
    if rest:
        return not re.fullmatch(
            r"[-+*,=].?|[12]?>.*|-[ci]?(eq|ne|(not)?(match|like|in)|split|join|replace)", rest[0]
        )
    return is_whole and bool(SCRIPT_SUFFIX.search(first[1:-1]))


def _variable_faults(tokens: list[str], places: Places) -> Iterator[Fault]:
    bare = " ".join(token for token in tokens if token[0] not in "\"'")
    assigned = {name.lower() for name in re.findall(r"\$(?:env:)?(\w++)\s*+(?:=|in\b)", bare, re.IGNORECASE)}
    has_test = bool(re.search(r"\b(if|param)\b|\?\?", bare, re.IGNORECASE))
    for token in tokens:
        for scope, name in () if token[0] == "'" else _VARIABLE.findall(token):
            if name.lower() in assigned or (not scope and (_AUTOMATIC.fullmatch(name) or "param" in bare)):
                continue
            if scope or (is_never_set(name) and name not in at.PLUGIN_VALUES):
                fault = None if has_test else variable_fault(name.upper(), places.target, in_powershell=True)
                yield from filter(None, [fault])
            elif name.isupper():
                yield Fault("windows-command", f"${name} is empty in PowerShell", f"Write $env:{name}.")
            else:
                message = (
                    f"Codex's own PowerShell expands ${name} to nothing before the inner command sees it"
                )
                yield Fault("windows-command", message, "Drop the inner shell, or use single quotes.")


def windows_file_faults(command: str, places: Places) -> Iterator[Fault]:
    """Faults in the paths of a command that is one plain call."""
    tokens = _TOKEN.findall(paste_plugin_folders(command, places))
    _, words = next(_statements(tokens), ("", []))
    words = words[1:] if words[:1] == ["&"] else words
    roles = find_roles(words)
    for index in (roles.program, roles.script) if roles else ():
        value = "" if index is None else _path_value(words[index])
        if "/" in value and not re.search(r"[$%`]", value) and not value.startswith("/"):
            path = value if at.is_absolute(value) else f"{at.START}/{value.removeprefix('./')}"
            # A Windows program or a profile's file need not exist on the machine that lints.
            elsewhere = os.name != "nt" and (path[0] == at.HOME or path.lower().endswith(".exe"))
            yield from places.faults(path, executed=False, optional=elsewhere)


def _path_value(word: str) -> str:
    if word.startswith("'"):
        return word[1:-1].replace("''", "'").replace("\\", "/")
    value = word.replace('"', "").replace("\\", "/")
    for pattern, mark in _FOLDERS.items():
        value = re.sub(f"(?i)^({pattern})(?=/)", mark, value)
    return value
