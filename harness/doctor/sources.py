"""Every file that Codex may take hooks from, in a home, a project and the home's plugins."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...generator.codex_config import CodexHome, disabling_layer, enabled_plugins, merge_layers, table
from ...generator.events import Version
from ...generator.handlers import Handler
from ...generator.hookfile import HookFile, line_of, read_hook_file
from ...generator.trust import STATE, is_enabled, key_source, trust_key
from ...hooks.projects import ROOT_MARKERS, folders_from_root, main_checkout, trust_level
from ..findings import Finding
from ..plugin_layout import read_plugin
from ..targets import LAYER_FILES, Target, layer_files


@dataclass(frozen=True)
class Source:
    target: Target
    # What stops Codex from reading these files at all.
    obstacle: Finding | None = None
    plugin: str | None = None
    # What Codex pastes into a plugin's commands.
    variables: dict[str, str] = field(default_factory=dict)

    def key(self, handler: Handler) -> str:
        if self.plugin is None:
            return trust_key(handler)
        return trust_key(handler, f"{self.plugin}:{handler.source.relative_to(self.target.root).as_posix()}")


@dataclass(frozen=True)
class Setup:
    home: CodexHome
    cwd: Path
    # The user's config.toml; empty when it is missing or does not parse.
    config: dict[str, Any]
    config_file: HookFile | None
    sources: list[Source]
    # What stops every hook: a config.toml that Codex refuses, or the feature flag.
    obstacles: list[Finding]
    # The MCP servers that the layers in force switch on.
    servers: set[str]

    @property
    def home_folder(self) -> Path:
        """The home as the trust records spell it."""
        return self.sources[0].target.root


def read_setup(home: CodexHome, cwd: Path, version: Version) -> Setup:
    has_config = home.config_file.is_file()
    config = _settings(read_hook_file(home.config_file, version)) if has_config else {}
    recorded = {Path(key_source(key)).parent for key in table(config, *STATE)}
    folder = next((spelling for spelling in home.spellings if spelling in recorded), home.spellings[0])
    user = Source(Target("home", folder, _read_layer(folder, version), version))
    layers = [user, *_project_sources(home, cwd, config, version)]
    configs = [
        file
        for source in layers
        for file in source.target.files
        if source.obstacle is None and file.path.name == "config.toml"
    ]
    sources = [*layers, *_plugin_sources(home, config, version)]
    servers = merge_layers(table(_settings(file), "mcp_servers") for file in configs)
    enabled = {name for name in servers if is_enabled(table(servers, name))}
    user_file = configs[0] if has_config else None
    return Setup(home, cwd, config, user_file, sources, list(_obstacles(configs)), enabled)


def rejections(file: HookFile) -> list[Finding]:
    """Why Codex rejects the file as a whole, if it does."""
    return [
        Finding(problem.rule, "error", file.path, problem.line, problem.message, problem.fix)
        for problem in file.problems
        if problem.drops in ("config", "file")
    ]


def broken_links(setup: Setup) -> Iterator[Finding]:
    """Codex takes a link into dotfiles that have moved for a missing file, and says nothing."""
    layers = [setup.home.path, *(Path(folder, ".codex") for folder in folders_from_root(str(setup.cwd)))]
    for path in (path for layer in layers for path in (layer, *(layer / name for name in LAYER_FILES))):
        if path.is_symlink() and not path.exists():
            message = f"this links to {path.readlink()}, which does not exist"
            yield Finding("broken-link", "error", path, 1, message, "Correct the link, or remove it.")


def _settings(file: HookFile) -> dict[str, Any]:
    return file.root.to_python() if file.root else {}


def _read_layer(folder: Path, version: Version) -> list[HookFile]:
    return [read_hook_file(path, version) for path in layer_files(folder)]


def _obstacles(configs: list[HookFile]) -> Iterator[Finding]:
    """`configs` starts with the weakest layer."""
    for file in configs:
        yield from rejections(file)
    loaded = {file.path: file for file in configs if not file.dropped}
    if found := disabling_layer({path: _settings(file) for path, file in loaded.items()}):
        path, flag = found
        line, message = line_of(loaded[path], "features", flag), f"features.{flag} = false stops every hook"
        yield Finding("hooks-disabled", "error", path, line, message, "Set it to true.")


def _project_sources(
    home: CodexHome, cwd: Path, config: dict[str, Any], version: Version
) -> Iterator[Source]:
    markers = config.get("project_root_markers")
    markers = list(map(str, markers)) if isinstance(markers, list) else ROOT_MARKERS
    folders = [Path(folder) for folder in folders_from_root(str(cwd), markers)]
    checkout, main = Path(folders_from_root(str(cwd))[0]), Path(main_checkout(str(cwd)))
    projects = {"projects": {path: table(config, "projects", path) for path in table(config, "projects")}}
    for folder in folders:
        layer = folder / ".codex"
        if not layer.is_dir() or layer.resolve() == home.path.resolve():
            continue
        if main != checkout and folder.is_relative_to(checkout):
            # In a linked worktree, Codex takes a layer's hooks from the main checkout.
            ignored = Target("project", folders[0], _read_layer(layer, version), version)
            layer = main / layer.relative_to(checkout)
            if ignored.handlers and not layer_files(layer):
                yield Source(ignored, _only_in_worktree(ignored, layer))
        target = Target("project", folders[0], _read_layer(layer, version), version)
        trusted = trust_level(projects, str(folder), str(folders[0])) == "trusted"
        if target.files:
            yield Source(target, None if trusted else _untrusted_project(target, main, home))


def _only_in_worktree(target: Target, layer: Path) -> Finding:
    message = f"in a linked worktree, Codex takes hooks from {layer}, which has none"
    return Finding("worktree-hooks", "error", target.files[0].path, 1, message, "Put the hooks there too.")


def _untrusted_project(target: Target, project: Path, home: CodexHome) -> Finding:
    message = "Codex reads no hooks from a project that you have not trusted"
    fix = (
        f'Trust {project} when Codex asks, or set trust_level = "trusted" for it under [projects] '
        f"in {home.config_file}."
    )
    return Finding("untrusted-project", "error", target.files[0].path, 1, message, fix)


def _plugin_sources(home: CodexHome, config: dict[str, Any], version: Version) -> Iterator[Source]:
    # Codex reaches out to the network when plugins are on, so their cache is read without it.
    for plugin in table(config, "plugins"):
        name, _, marketplace = plugin.partition("@")
        root = _active_version(home.path / "plugins" / "cache" / marketplace / name)
        if root is None or not (files := read_plugin(root, version)):
            continue
        target = Target("plugin", root, files, version)
        data = home.path / "plugins" / "data" / f"{name}-{marketplace}"
        source = Source(target, plugin=plugin, variables=target.variables(data))
        if plugin not in enabled_plugins(config):
            message, fix = f"the plugin {plugin} is switched off", "To use it, switch it on under /plugins."
            source = replace(
                source, obstacle=Finding("plugin-disabled", "note", files[0].path, 1, message, fix)
            )
        yield source


def _active_version(folder: Path) -> Path | None:
    def rank(path: Path) -> tuple[bool, list[int], str]:
        return path.name == "local", [int(number) for number in re.findall(r"\d+", path.name)[:3]], path.name

    return max(filter(Path.is_dir, folder.glob("*")), key=rank, default=None)
