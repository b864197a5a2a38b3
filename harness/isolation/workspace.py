"""The copy that hooks run in. It is made once, and moved from one layout to the next."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...generator.handlers import Handler
from ..plugin_layout import with_plugin_variables
from ..sandbox import Sandbox, create_sandbox, find_layout
from .blueprint import Blueprint
from .environment import OFFLINE_VARIABLES
from .policy import Isolation, Policy
from .redirects import Redirects
from .repositories import add_first_commit
from .strays import MARKER
from .trees import Entry, create, link
from .watch import Activity, Watch, remove

# Reads and edits are seen for this many files: those nearest to the hooks.
WATCHED_FILES = 250
_AREAS = ("home", "codex", "plugin", "project")
_BOOKKEEPING = re.compile(r"/(\.git|__pycache__|\.cache|\.npm|node-compile-cache)/")


class Workspace:
    sandbox: Sandbox

    def __init__(self, blueprint: Blueprint, policy: Policy, isolation: Isolation) -> None:
        self.blueprint = blueprint
        self.isolation = isolation
        self.scratch = policy.scratch
        self.redirects = Redirects(blueprint.originals, policy.scratch)
        self._private_temp = policy.private_temp
        self._entries = blueprint.plan.entries | self._redirected_files()
        self._watched = self._nearest_files()
        self._parked = {area: self.scratch / "parked" / area for area in _AREAS}
        self._parked_repository = self.scratch / "parked" / "repository"
        self._places = self._parked
        self._watch: Watch | None = None
        self._extras: list[Path] = []
        for place in self._parked.values():
            place.mkdir(parents=True)
        for key, entry in self._entries.items():
            if entry.kind != "area":
                self._create(key)

    def enter(self, layout: str) -> None:
        """Put the copy, as it was before any hook ran, into `layout`."""
        if self._watch:
            self._watch.undo()
            if layout == self.sandbox.layout:
                return
            self._park()
        self.sandbox = self._furnish(create_sandbox(self.scratch / "sandbox", layout))
        roots = [str(self.sandbox.root), str(self._private_temp)]
        self._watch = Watch(roots, map(self._locate, self._watched), self._restore)

    def activity(self) -> Activity:
        """What was read and written since the last call, under names that are the same in every layout."""
        assert self._watch
        seen = self._watch.look()
        written = [key for key in map(self._key, seen.written) if not _BOOKKEEPING.search(key)]
        return Activity(frozenset(map(self._key, seen.read)), frozenset(written))

    def localise(self, handler: Handler) -> Handler:
        """`handler` as it runs here."""
        windows = handler.command_windows and self.redirects.apply(handler.command_windows)
        moved = replace(handler, command=self.redirects.apply(handler.command), command_windows=windows)
        return with_plugin_variables(moved, self._plugin_variables())

    def copy_of(self, path: Path) -> Path:
        """Where a file or folder of the hook set is in the copy."""
        return Path(self._locate(self.blueprint.key_of(path)))

    def tidy(self, text: str) -> str:
        """`text` without the scratch folder's name, which differs from run to run."""
        text = self.redirects.undo(text)
        return text.replace(str(self.sandbox.root), "").replace(str(self.scratch), "")

    def original_of(self, path: str) -> Path | None:
        """The user's own file that a path in the copy stands for."""
        area, _, rest = self._key(os.path.normpath(self.sandbox.cwd / path)).partition("/")
        roots = [root for root, name in self.blueprint.originals.items() if name == area]
        return roots[-1] / rest if roots else None

    def _plugin_variables(self) -> dict[str, str]:
        data = self._places["codex"] / "plugins" / "data" / self._places["plugin"].name
        return self.blueprint.target.variables(data, self._places["plugin"])

    def _furnish(self, sandbox: Sandbox) -> Sandbox:
        home = sandbox.home.resolve()
        codex = sandbox.codex_home.resolve()
        plugin = codex / "plugins" / "cache" / "local" / (self.blueprint.target.root.name or "plugin")
        self._places = {"home": home, "codex": codex, "plugin": plugin, "project": sandbox.project}
        bare_repository = self.scratch / "git"
        has_repository = find_layout(sandbox.layout).repository
        if has_repository:
            (sandbox.project / ".git").rename(bare_repository)
        for area, place in self._places.items():
            if area != "plugin" or self.blueprint.target.kind == "plugin":
                remove(place)
                place.parent.mkdir(parents=True, exist_ok=True)
                self._parked[area].rename(place)
        if not has_repository:
            with suppress(FileNotFoundError):
                (sandbox.project / ".git").rename(self._parked_repository)
        elif self.blueprint.is_repository and not (sandbox.project / ".git").exists():
            add_first_commit(bare_repository)
            bare_repository.rename(sandbox.project / ".git")
        remove(bare_repository)
        self._link_areas(home)
        env = self.blueprint.variables | sandbox.env | self._plugin_variables() | {MARKER: str(self.scratch)}
        if not self.blueprint.is_repository:
            # The temporary folder may itself lie in somebody's repository.
            env["GIT_CEILING_DIRECTORIES"] = str(self.scratch)
        if "PLUGIN_DATA" in env:
            os.makedirs(env["PLUGIN_DATA"], exist_ok=True)
        if self.isolation.offline:
            env |= OFFLINE_VARIABLES
        if not self.isolation.read_only:
            # Imports from a linked toolchain would otherwise leave files in it.
            env["PYTHONDONTWRITEBYTECODE"] = "1"
        return replace(sandbox, cwd=self._starting_folder(sandbox), env=env)

    def _link_areas(self, home: Path) -> None:
        inner = {
            Path(self._locate(key)): entry.source
            for key, entry in self._entries.items()
            if entry.kind == "area"
        }
        # Someone who writes `~/.codex/...` in a command keeps those files there, wherever CODEX_HOME points.
        for path, area in {home / ".codex": "codex", **inner, **self.redirects.aliases}.items():
            if not os.path.lexists(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                link(str(path), str(self._places[area]))
                self._extras.append(path)

    def _starting_folder(self, sandbox: Sandbox) -> Path:
        folder = sandbox.project / self.blueprint.start
        for name in Path(find_layout(sandbox.layout).subfolder).parts:
            is_other = (folder / name).is_symlink() or (folder / name).is_file()
            folder /= f"{name}-folder" if is_other else name
            if not folder.exists():
                folder.mkdir()
                self._extras.append(folder)
        return folder

    def _park(self) -> None:
        while self._extras:
            remove(self._extras.pop())
        if self._parked_repository.exists():
            self._parked_repository.rename(self._places["project"] / ".git")
        for area in reversed(_AREAS):
            if not self._parked[area].exists():
                self._places[area].rename(self._parked[area])
        remove(self.sandbox.root)

    def _locate(self, key: str) -> str:
        area, _, rest = key.partition("/")
        return os.path.join(self._places[area], rest.replace("/", os.sep))

    def _key(self, path: str) -> str:
        named = [*reversed(self._places.items()), ("tmp", self.sandbox.temp), ("tmp", self._private_temp)]
        for area, place in [*named, ("outside", self.sandbox.root)]:
            if path.startswith(prefix := f"{place}{os.sep}"):
                return f"{area}/{path.removeprefix(prefix).replace(os.sep, '/')}"
        return path

    def _create(self, key: str) -> None:
        create(self._entries[key], self._locate(key), share=self.isolation.read_only)

    def _restore(self, path: str) -> None:
        key = self._key(path)
        is_folder = key in self._entries and self._entries[key].kind == "folder"
        for each in (
            [key, *(inner for inner in self._entries if inner.startswith(f"{key}/"))] if is_folder else [key]
        ):
            if (
                each in self._entries
                and self._entries[each].kind != "area"
                and not os.path.lexists(self._locate(each))
            ):
                self._create(each)

    def _redirected_files(self) -> dict[str, Entry]:
        """The scripts and settings that name an original, changed to name the copy."""
        entries = self.blueprint.plan.entries
        keys = {key for sources in self.blueprint.sources.values() for key in sources if key}
        keys |= {key for key in entries if key.endswith(("codex/hooks.json", "codex/config.toml"))}
        keys |= {self.blueprint.key_of(file.path) for file in self.blueprint.target.files}
        changed = {}
        for key in keys & entries.keys():
            entry = entries[key]
            if entry.kind == "content" or (entry.kind == "file" and os.access(entry.source, os.R_OK)):
                data = entry.content if entry.kind == "content" else Path(entry.source).read_bytes()
                new = self.redirects.apply(data.decode(errors="surrogateescape")).encode(
                    errors="surrogateescape"
                )
                if new != data:
                    changed[key] = Entry("content", entry.source, new)
        return changed

    def _nearest_files(self) -> list[str]:
        scripts = {key for sources in self.blueprint.sources.values() for key in sources if key}
        folders = tuple({key.rpartition("/")[0] + "/" for key in scripts if key.count("/") > 1})
        files = [key for key, entry in self._entries.items() if entry.kind in ("file", "content")]
        files = [key for key in files if "/.git/" not in key or key.count("/") == 2]
        files.sort(key=lambda key: (key not in scripts, not key.startswith(folders), key.count("/")))
        return files[:WATCHED_FILES]
