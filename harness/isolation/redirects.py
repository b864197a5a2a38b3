"""Make absolute paths to the user's project and profile lead to the copy."""

import re
from collections.abc import Mapping
from pathlib import Path


class Redirects:
    """Puts a prefix before each such path and leaves its spelling alone.

    So a command that quotes its path wrongly still fails, and one that needs no quotes still needs none,
    whatever the copy is called. `aliases` says where links to the copy must be made.
    """

    def __init__(self, originals: Mapping[Path, str], scratch: Path) -> None:
        spelt = {form: area for path, area in originals.items() for form in (path, path.resolve())}
        self._roots = sorted((path for path in spelt if path.name), key=lambda path: -len(str(path)))
        self._prefixes = [scratch / "at" / str(index) for index in range(len(self._roots))]
        self.aliases = {
            prefix.joinpath(*root.parts[1:]): spelt[root]
            for prefix, root in zip(self._prefixes, self._roots, strict=True)
        }
        choices = "|".join(f"({_any_quoting(root)})" for root in self._roots)
        self._pattern = re.compile(rf"(?<![\w.}})/\\~])(?:{choices})(?![\w.-])")

    def apply(self, text: str) -> str:
        def prefixed(found: re.Match[str]) -> str:
            index = (found.lastindex or 1) - 1
            return self._prefixes[index].as_posix() + found[0][len(self._roots[index].drive) :]

        return self._pattern.sub(prefixed, text) if self._roots else text

    def undo(self, text: str) -> str:
        """`text` with the paths that the user knows."""
        for prefix, root in zip(self._prefixes, self._roots, strict=True):
            text = text.replace(f"{prefix.as_posix()}/", f"{root.drive}/")
        return text


def _any_quoting(root: Path) -> str:
    """A pattern for `root` as a shell or a program may spell it."""

    def character(char: str) -> str:
        if char in "/\\":
            return r"""["']?[/\\]+["']?"""
        return re.escape(char) if char.isalnum() else rf"""["'\\]*{re.escape(char)}["']*?"""

    rest = "".join(map(character, str(root)[len(root.drive) + 1 :]))
    return f"(?i:{re.escape(root.drive)}[/\\\\]+{rest})" if root.drive else f"/{rest}"
