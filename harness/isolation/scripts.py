"""Find the files that a hook's command names, and those that they name in turn."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .secrets import is_secret_file
from .trees import Plan

MAX_SCRIPT_BYTES = 512 * 1024
MAX_SCRIPTS = 24
MAX_LINKED_FILES = 200

_PATH_WORD = re.compile(r"[\w.@+/-]+")
_MODULE_SUFFIXES = ("", ".py", "/__main__.py", ".js", ".mjs", ".cjs", ".ts", ".rb")


def _files_in(plan: Plan) -> Iterator[tuple[str, str]]:
    """Each file's key and original, also behind the links that dotfile managers make."""
    for key, entry in plan.entries.items():
        if entry.kind == "file":
            yield key, entry.source
        elif entry.kind == "needed":
            paths = [Path(entry.source), *islice(Path(entry.source).rglob("*"), MAX_LINKED_FILES)]
            for path in paths:
                if os.path.isfile(path) and not is_secret_file(path.name):
                    yield posixpath.normpath(f"{key}/{path.relative_to(entry.source).as_posix()}"), str(path)


class ScriptFinder:
    """Reads no shell syntax, so it also works for `$(...)`, wrappers and every other language."""

    def __init__(self, plan: Plan) -> None:
        self._files = {key: path for key, path in _files_in(plan) if "/.git/" not in key}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for key in self._files:
            self._by_name[key.rpartition("/")[2]].append(key)

    def named_in(self, command: str) -> list[str]:
        """The keys of the files that `command` names."""
        found = []
        for word in _PATH_WORD.findall(command.replace("\\", "/")):
            module = word.replace(".", "/")
            if key := self._best(word) or self._best(f"{module}.py") or self._best(f"{module}/__main__.py"):
                found.append(key)
        return list(dict.fromkeys(found))

    def texts(self, command: str) -> dict[str, str]:
        """The text of those files, then of the neighbours that they import or read, by key."""
        waiting = self.named_in(command)
        texts: dict[str, str] = {}
        for key in waiting:
            if key not in texts and len(texts) < MAX_SCRIPTS and (text := self._read(key)):
                texts[key] = text
                if not key.endswith((".md", ".json", ".txt", ".toml")):
                    waiting.extend(self._neighbours(key, text))
        return texts

    def _best(self, word: str, least: int = 1) -> str | None:
        """The file whose path shares the longest ending with `word`, of at `least` so many parts."""
        parts = [part for part in word.split("/") if part not in ("", ".", "..")]
        if not parts or ("/" not in word and "." not in word):
            return None
        candidates = sorted(self._by_name.get(parts[-1], ()), key=len)
        for start in range(len(parts) - least + 1):
            ending = "/" + "/".join(parts[start:])
            if found := next((key for key in candidates if key.endswith(ending)), None):
                return found
        return None

    def _neighbours(self, key: str, text: str) -> list[str]:
        folder = posixpath.dirname(key)
        folders = (folder, posixpath.dirname(folder), "project", "project/.codex")
        words = dict.fromkeys(_PATH_WORD.findall(text))
        paths = [f"{folder}/{word}{suffix}" for word in words for suffix in _MODULE_SUFFIXES]
        paths += [f"{folder}/{word.replace('.', '/')}.py" for word in words]
        paths += [f"{parent}/{word}" for word in words if "." in word for parent in folders]
        # A path that is joined from pieces, such as HERE / "config" / "rules.json".
        namesakes = [found for word in words if "." in word for found in self._by_name.get(word, ())]
        paths += [found for found in namesakes if "/" in folder and found.startswith(folder + "/")]
        paths += filter(None, (self._best(word, least=2) for word in words if "/" in word))
        return [key for key in map(posixpath.normpath, paths) if key in self._files]

    def _read(self, key: str) -> str:
        try:
            with open(self._files[key], "rb") as file:
                data = file.read(MAX_SCRIPT_BYTES + 1)
        except OSError:
            return ""
        is_text = len(data) <= MAX_SCRIPT_BYTES and b"\0" not in data
        return data.decode(errors="surrogateescape") if is_text else ""
