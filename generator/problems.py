"""What can be wrong with a hook file."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# What Codex leaves out because of a problem. "config" is all of a config.toml, not only its hooks.
Drops = Literal["config", "file", "event", "group", "handler", "key", "nothing"]


@dataclass(frozen=True)
class Problem:
    rule: str
    line: int
    message: str
    fix: str
    drops: Drops

    @property
    def rejects_file(self) -> bool:
        return self.drops in ("file", "config")


def quoted(text: str, limit: int = 100) -> str:
    """Users' text as it can stand in a message: on one line, short, and encodable."""
    shown = json.dumps(text if len(text) <= limit else text[:limit] + "...", ensure_ascii=False)
    return shown.encode("utf-8", "backslashreplace").decode()


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    from difflib import get_close_matches

    def plain(text: str) -> str:
        return text.lower().replace("_", "").replace("-", "").strip()

    spellings = {plain(name): name for name in known}
    found = get_close_matches(plain(word[:100]), spellings, n=1, cutoff=0.8)
    return spellings[found[0]] if found else None
