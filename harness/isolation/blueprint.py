"""Decide what a set of hooks gets to see: which files are copied, and which paths lead to the copy."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
import tomlkit

from ...generator.codex_config import find_home, merge_layers, table
from ...generator.handlers import Handler
from ...hooks.context.secrets import mask_secrets
from ...hooks.toml_files import read_toml
from ..codex_binary import path_for_hooks
from ..targets import Target
from .environment import TOOLCHAIN_FILES, TOOLCHAIN_FOLDERS, variables_for_hooks, withheld_variables
from .policy import SHARED_TEMP, Policy
from .profile import Profile, is_program, readings
from .scripts import ScriptFinder
from .secrets import credential_stores, is_secret_file, without_secrets
from .trees import Entry, Plan

IN_MEMORY_BYTES = 512 * 1024 * 1024

# What Codex keeps in its home for itself: conversations, caches and logs.
_CODEX_STATE = re.compile(
    r"(archived_)?sessions|logs?|\.?tmp|plugins|worktrees|shell_snapshots|memories|packages|.*\.(jsonl|sqlite.*)"
)
# A layer, or a profile or a backup beside it.
_CONFIGURATION = re.compile(r"(codex|.*/\.codex)/[^/]*config\.toml[^/]*", re.DOTALL)
# Talking to these would change the real machine.
_SERVICE_SOCKETS = ("/run/docker.sock", "/run/podman", "/run/dbus", "/run/systemd/private")


@dataclass
class Blueprint:
    """The first part of each key in `plan` is an area: project, home, codex or plugin."""

    target: Target
    plan: Plan = field(default_factory=Plan)
    # Each original folder, with the area that stands in for it.
    originals: dict[Path, str] = field(default_factory=dict)
    # Where Codex starts, relative to the project.
    start: str = ""
    # For each handler, the text of its command and of its scripts by key.
    sources: dict[Handler, dict[str, str]] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    withheld_variables: set[str] = field(default_factory=set)

    @property
    def text(self) -> str:
        return "\n".join({text: None for sources in self.sources.values() for text in sources.values()})

    @property
    def is_repository(self) -> bool:
        """Whether hooks may count on git. A .gitignore without a .git marks an export of a repository."""
        signs = (f"project/{name}" for name in (".git", ".gitignore", ".gitattributes", ".github"))
        return self.target.kind != "project" or any(key in self.plan.entries for key in signs)

    def key_of(self, path: Path) -> str:
        """The key of a file of the hook set itself."""
        area = {"home": "codex", "plugin": "plugin"}.get(self.target.kind, "project")
        return f"{area}/{path.relative_to(self.target.project or self.target.root).as_posix()}"

    def policy(self, scratch: Path, network: bool, loopback: bool) -> Policy:
        homes = [path for path, area in self.originals.items() if area == "home"]
        secrets = [*self.plan.withheld, *(path for home in homes for path in credential_stores(home))]
        secrets += [find_home().path / name for name in ("auth.json", ".env", ".credentials.json")]
        secrets += map(Path, _SERVICE_SOCKETS)
        if runtime := os.environ.get("XDG_RUNTIME_DIR"):
            secrets += [Path(runtime, name) for name in ("bus", "systemd", "keyring", "gnupg", "docker.sock")]
        hidden = {Path(os.path.realpath(path)) for path in secrets if os.path.exists(path)}
        needed = [*self._outside_paths(), *map(str, self.originals)]
        readable = {Path(form(path)) for path in needed for form in (os.path.abspath, os.path.realpath)}
        readable -= {SHARED_TEMP, SHARED_TEMP.resolve(), *scratch.parents[-1:]}
        in_memory = self.plan.size < min(IN_MEMORY_BYTES, psutil.virtual_memory().available // 8)
        return Policy(scratch, tuple(sorted(readable)), tuple(sorted(hidden)), network, loopback, in_memory)

    def _outside_paths(self) -> Iterator[str]:
        """What hookrig and the hooks run or read in place."""
        lists = [path_for_hooks(os.environ), *self.variables.values()]
        paths = [path for value in lists for path in value.split(os.pathsep)]
        paths += [sys.executable, sys.base_prefix, __file__, *sys.path]
        paths += [
            entry.source for entry in self.plan.entries.values() if entry.kind in ("needed", "toolchain")
        ]
        for tail in re.findall(r"/(?:private/)?tmp/[\w.@+/ -]+", self.text):
            # A file right in /tmp is more likely a log, which must stay writable.
            inputs = (path for path in readings(tail) if is_program(Path(path)) or path.count("/") > 2)
            paths += list(filter(os.path.exists, inputs))[:1]
        return (path for path in paths if os.path.isabs(path) and os.path.exists(path))


def draw_blueprint(target: Target, network: bool) -> Blueprint:
    blueprint = Blueprint(target)
    own_home = Path(os.path.abspath(Path.home()))
    is_home = target.kind == "home"
    home = target.root.parent if is_home and target.root.name == ".codex" else own_home
    codex_home = target.root if is_home else find_home().path
    blueprint.originals = {own_home: "home", home: "home", home / ".codex": "codex", codex_home: "codex"}
    _add_toolchains(blueprint.plan, own_home)
    _add_target(blueprint)
    servers = _add_configuration(blueprint, codex_home)
    commands = {handler: _command_text(handler, servers) for handler in target.handlers}
    profile = Profile(blueprint.plan, blueprint.originals, home, codex_home)
    profile.bring_named("\n".join(commands.values()), programs_only=False)
    finder = ScriptFinder(blueprint.plan)
    blueprint.sources = {handler: {"": text, **finder.texts(text)} for handler, text in commands.items()}
    text = blueprint.text
    profile.bring_named(text, programs_only=True)
    blueprint.plan.mark_needed(text)
    blueprint.variables = variables_for_hooks(text, network)
    blueprint.withheld_variables = withheld_variables(text, blueprint.variables)
    return blueprint


def _add_toolchains(plan: Plan, home: Path) -> None:
    for name in (*TOOLCHAIN_FOLDERS, *TOOLCHAIN_FILES):
        if os.path.exists(home / name):
            plan.add(
                f"home/{name}", Entry("file" if name in TOOLCHAIN_FILES else "toolchain", str(home / name))
            )


def _add_target(blueprint: Blueprint) -> None:
    target, plan = blueprint.target, blueprint.plan
    if target.kind == "home":
        plan.add_tree("codex", target.root, list(filter(_CODEX_STATE.fullmatch, os.listdir(target.root))))
        return
    root = target.project or target.root
    area = "plugin" if target.kind == "plugin" else "project"
    crowded = (Path.home(), Path(root.anchor), SHARED_TEMP, Path(tempfile.gettempdir()))
    if target.kind == "file" and root in crowded:
        # A file that merely lies here is no reason to copy all the rest.
        words = re.findall(r"\w[\w./-]*", " ".join(handler.command for handler in target.handlers))
        for path in [*(file.path for file in target.files), *(root / word for word in words)]:
            if os.path.isfile(path) and ".." not in path.parts and not is_secret_file(path.name):
                plan.add(blueprint.key_of(path), Entry("content", str(path), path.read_bytes()))
        return
    plan.add_tree(area, root)
    blueprint.originals[root] = area
    if target.kind == "project":
        deepest = max((file.path.parents[1] for file in target.files), key=lambda path: len(path.parts))
        blueprint.start = deepest.relative_to(root).as_posix()
    elif target.kind == "file":
        blueprint.start = target.root.relative_to(root).as_posix()


def _add_configuration(blueprint: Blueprint, codex_home: Path) -> dict[str, Any]:
    """Take the credentials out of each config.toml, and return the MCP servers that handlers call."""
    plan = blueprint.plan
    own = [file.path for file in blueprint.target.files if file.path.suffix == ".toml"]
    keys = [key for key in plan.entries if "config.toml" in key and _CONFIGURATION.fullmatch(key)]
    paths = {Path(plan.entries[key].source): key for key in keys if plan.entries[key].kind != "link"}
    called = {handler.server for handler in blueprint.target.handlers if handler.type == "mcp_tool"}
    layers = []
    for path in dict.fromkeys([codex_home / "config.toml", *paths, *own]):
        with suppress(OSError):
            config, content = _cleaned(path)
            if paths.get(path, "/config.toml").endswith("/config.toml"):
                layers.append(table(config, "mcp_servers"))
            if content is not None:
                plan.withheld.append(path)
                if path in paths:
                    plan.add(paths[path], Entry("content", content=content))
    servers = {name: server for name, server in merge_layers(layers).items() if name in called}
    if servers and "codex/config.toml" not in plan.entries:
        plan.add(
            "codex/config.toml", Entry("content", content=tomlkit.dumps({"mcp_servers": servers}).encode())
        )
    return servers


def _cleaned(path: Path) -> tuple[dict[str, Any], bytes | None]:
    """The settings without credentials and, if the file holds any, what its copy holds instead."""
    text = path.read_bytes().decode(errors="replace")
    # A comment can hold one too.
    masked = mask_secrets(text)
    try:
        config = read_toml(str(path))
    except ValueError:
        # Lint reports a file that does not parse.
        return {}, None if masked == text else masked.encode()
    clean = without_secrets(config)
    return clean, None if clean == config and masked == text else tomlkit.dumps(clean).encode()


def _command_text(handler: Handler, servers: dict[str, Any]) -> str:
    if handler.type == "mcp_tool":
        server = table(servers, handler.server)
        return json.dumps([server.get("command"), server.get("args")], ensure_ascii=False)
    return f"{handler.command}\n{handler.command_windows or ''}"
