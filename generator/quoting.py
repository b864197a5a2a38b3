"""Turn an argument list into a command line that a shell hands back unchanged."""

import os
import re
import shlex
from collections.abc import Iterable

# PowerShell closes a single-quoted string at a typographic quote too, as in "Documenti dell’utente".
_POWERSHELL_QUOTES = re.compile("['\u2018\u2019\u201a\u201b]")
# Anything wider is unsafe bare: PowerShell splits `-a.b` and `-a:b`, reads `1kb` as a number and drops `--`.
_POWERSHELL_BARE_WORD = re.compile(r"-{0,2}[A-Za-z][A-Za-z0-9_-]*")


def posix_quote(word: str) -> str:
    """`word` as one argument in sh, bash and zsh."""
    # zsh replaces a bare `=name` with that program's path.
    quoted = shlex.quote(word)
    return f"'{word}'" if quoted.startswith("=") else quoted


def posix_command(argv: Iterable[str]) -> str:
    return " ".join(map(posix_quote, argv))


def powershell_string(text: str) -> str:
    """A PowerShell string literal in which nothing is expanded."""
    return "'" + _POWERSHELL_QUOTES.sub(r"\g<0>\g<0>", text) + "'"


def powershell_command(argv: Iterable[str]) -> str:
    """A call in Windows PowerShell 5.1 and PowerShell 7.

    5.1 drops empty arguments and double quotes on the way to a program; Windows paths hold neither.
    """
    program, *arguments = argv
    words = [word if _POWERSHELL_BARE_WORD.fullmatch(word) else powershell_string(word) for word in arguments]
    # Without `&`, a quoted program is a string to print.
    return " ".join(["&", powershell_string(program), *words])


def shell_word(word: str) -> str:
    """`word` as a user of this system would type it into their shell."""
    return powershell_string(word) if os.name == "nt" else posix_quote(word)
