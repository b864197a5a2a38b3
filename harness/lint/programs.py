"""Which word of a command is the program, and which is the script that it runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

SCRIPT_SUFFIX = re.compile(
    r"\.(py|[cm]?[jt]s|sh|bash|zsh|rb|pl|php|lua|ps1|go|jar|cmd|bat|exe)$", re.IGNORECASE
)
SHELL_BUILTINS = {
    *(":", ".", "[", "[[", "alias", "break", "cd", "command", "continue", "declare", "echo", "eval", "exec"),
    *("exit", "export", "false", "for", "getopts", "hash", "kill", "let", "local", "popd", "printf", "pushd"),
    *("pwd", "read", "readonly", "return", "set", "shift", "shopt", "source", "test", "trap", "true", "type"),
    *("typeset", "ulimit", "umask", "unset", "wait"),
    *("bg", "builtin", "disown", "fg", "jobs", "mapfile", "readarray", "times", "unalias"),
    *("autoload", "emulate", "print", "setopt", "unsetopt", "whence"),
}
# Codex puts its own rg first on a hook's PATH.
ALWAYS_FOUND = SHELL_BUILTINS | {"rg"}

_SHELL = re.compile(r"(ba|z|da|k)?sh")
_INTERPRETER = re.compile(
    r"(python|pypy)[\d.]*|py|node(js)?|bun|deno|tsx|ts-node|ruby|perl|php|lua|pwsh|powershell|(ba|z|da|k)?sh"
)
# Options that are known to take no value. After any other, the next word may not be the script.
_SWITCH = re.compile(
    r"-[IuSEBOsqxlA3]+|-3\.\d+|--(?!directory|cwd)[\w-]+=.*|--(quiet|script|frozen|locked|offline|isolated|norc|noprofile|login|yes)"
    r"|--(no|allow|experimental|enable)-[\w-]+|-y|-(?i:NoProfile|NoLogo|NonInteractive|File)"
)
_VALUED = re.compile(r"-[XW]|--(with|python|project|import|require|loader)|-(?i:ExecutionPolicy)")
_RUNNERS = {
    *(("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("pdm", "run"), ("bundle", "exec")),
    *(("pnpm", "exec"), ("bun", "run"), ("deno", "run"), ("go", "run")),
}


@dataclass(frozen=True)
class Roles:
    """Indexes into a command's words."""

    program: int
    script: int | None = None
    # A command line of its own, as after `sh -c`.
    inner: int | None = None


def find_roles(words: Sequence[str]) -> Roles | None:
    """Words that are not plain text should come as they were written."""
    start = _after_wrappers(words)
    if start is None or start >= len(words):
        return None
    name = _base_name(words[start])
    if name in (".", "source"):
        return Roles(start, script=start + 1 if "/" in "".join(words[start + 1 : start + 2]) else None)
    if _SHELL.fullmatch(name):
        for index in range(start + 1, len(words) - 1):
            if re.fullmatch(r"-[a-z]*c[a-z]*", words[index]):
                return Roles(start, inner=index + 1)
            if not words[index].startswith("-") and words[index] != "pipefail":
                break
    return Roles(start, script=_find_script(words, start))


def _base_name(word: str) -> str:
    return re.split(r"[/\\]", word.strip("\"'"))[-1].lower().removesuffix(".exe")


def _after_wrappers(words: Sequence[str]) -> int | None:
    index = 0
    while index < len(words):
        name = _base_name(words[index])
        if name in ("exec", "command", "nohup", "time", "nice", "setsid", "env", "timeout"):
            index += 2 if name == "timeout" else 1
            if any(word.startswith("-") for word in words[index - 1 : index + 1]):
                return None
        elif index and re.match(r"\w+=", words[index]):
            index += 1
        else:
            break
    return index


def _find_script(words: Sequence[str], index: int) -> int | None:
    for _ in range(3):
        name = _base_name(words[index])
        is_runner = (name, *words[index + 1 : index + 2]) in _RUNNERS
        if not (is_runner or name in ("npx", "bunx") or _INTERPRETER.fullmatch(name)):
            return None
        index += 2 if is_runner else 1
        while index < len(words) and words[index].startswith("-"):
            if _VALUED.fullmatch(words[index]):
                index += 2
            elif _SWITCH.fullmatch(words[index]) or (
                words[index] in ("-e", "-eu") and _SHELL.fullmatch(name)
            ):
                index += 1
            else:
                return None
        if index >= len(words):
            return None
        if not _INTERPRETER.fullmatch(_base_name(words[index])):
            return index if _is_script(name, words[index].strip("\"'")) else None
    return None


def _is_script(program: str, word: str) -> bool:
    if program in ("npx", "bunx") or word.startswith("@") or "://" in word or re.match(r"(npm|jsr):", word):
        return False
    # Node and the runners also take packages, folders, and names without their suffix.
    takes_only_files = re.fullmatch(r"(python|pypy)[\d.]*|(ba|z|da|k)?sh|ruby|perl", program)
    return bool(SCRIPT_SUFFIX.search(word) or (takes_only_files and re.search("[/$]", word)))
