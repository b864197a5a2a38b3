"""Tell our handlers and server, and those of the packs' Node versions, from other people's."""

import filecmp
import re
import shlex
import shutil
import sysconfig
from collections.abc import Collection
from typing import Any, NamedTuple

from ..hooks.packs import PACKS

SERVER_NAME = "context-mode"
SERVER_ARGUMENTS = ["-I", "-m", "hookrig.context"]

_PACK_BY_MARKER = {pack.marker: name for name, pack in PACKS.items()}
_OUR_COMMAND = re.compile(r"launch\.py['\"]? (\S+) --managed-by ([\w-]+)")
# These are matched against a command's words, joined by NUL, with forward slashes.
_MARKER = re.compile(r"\0--managed-by[\0=]([\w-]+)(?:\0|$)")
_NODE_COMMANDS = {
    "sophia": re.compile(r"(?:^|[\0/])scripts/+hooks/+sophia-[\w-]+\.[cm]?js(?:\0|$)"),
    "context": re.compile(
        r"(?:^|[\0/])context-mode(?:[./@][^\0]{0,500})?"
        r"(?:\0hook\0codex\0|/hooks/+codex/+\w+\.mjs(?:\0|$))"
    ),
}
_SEPARATOR = re.compile(r"[()]*[&|;][&|;()]*")
_MENTIONS_A_PACK = re.compile("sophia-|context-mode")
_NODE_SERVER = re.compile(r"(?:^|[\s/\\])context-mode(?:$|[\s./\\@])")


class Owner(NamedTuple):
    pack: str
    # None for an entry of the pack's Node version.
    hook: str | None


def find_owner(command: object) -> Owner | None:
    """The pack that `command` belongs to, or None when it is somebody else's."""
    if not isinstance(command, str) or not _MENTIONS_A_PACK.search(command):
        return None
    if (ours := _OUR_COMMAND.search(command)) and ours[2] in _PACK_BY_MARKER:
        return Owner(_PACK_BY_MARKER[ours[2]], ours[1])
    words = "\0".join(_words_of_one_call(command))
    if (marker := _MARKER.search(words)) and marker[1] in _PACK_BY_MARKER:
        return Owner(_PACK_BY_MARKER[marker[1]], None)
    return next(
        (Owner(pack, None) for pack, pattern in _NODE_COMMANDS.items() if pattern.search(words)), None
    )


def our_hook(command: object, packs: Collection[str] = PACKS) -> str | None:
    """The name of the hook of `packs` that `command` runs. A Node version's entry is not ours."""
    owner = find_owner(command)
    return owner.hook if owner and owner.pack in packs else None


def _words_of_one_call(command: str) -> list[str]:
    """Nothing for a line that also runs something else, since that part is the user's own."""
    lexer = shlex.shlex(
        command.replace("\\", "/").strip().replace("\n", ";"), posix=True, punctuation_chars=True
    )
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return []
    if words[-2:] == ["||", "true"]:
        del words[-2:]
    # At either end, & is PowerShell's call or sends this one command to the background.
    return [] if any(map(_SEPARATOR.fullmatch, words[1:-1])) else words


def is_our_server(entry: dict[str, Any]) -> bool:
    arguments = entry.get("args")
    return isinstance(arguments, list) and arguments[: len(SERVER_ARGUMENTS)] == SERVER_ARGUMENTS


def our_server_script(entry: dict[str, Any]) -> str | None:
    """The path of our `context-mode` command, if the table was written by hand to start that."""
    ours = shutil.which(SERVER_NAME, path=sysconfig.get_path("scripts"))
    named = None if entry.get("args") else shutil.which(str(entry.get("command")))
    # The Node version's command has the same name, and uv copies ours on Windows, so contents decide.
    return named if named and ours and filecmp.cmp(named, ours) else None


def is_node_server(entry: dict[str, Any]) -> bool:
    arguments = entry.get("args")
    words = [entry.get("command"), *(arguments if isinstance(arguments, list) else ())]
    return not is_our_server(entry) and any(_NODE_SERVER.search(str(word)) for word in words)
