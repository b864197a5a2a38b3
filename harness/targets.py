"""What a PATH on the command line means: a hook file, a project, a Codex home or a plugin."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..generator.codex_config import find_home
from ..generator.events import PINNED_VERSION, Version
from ..generator.handlers import Handler
from ..generator.hookfile import MAX_BYTES, HookFile, read_hook_file
from ..hooks.projects import folders_in_project
from .errors import HarnessError
from .plugin_layout import DEFAULT_HOOKS, MANIFESTS, find_manifest, plugin_variables, read_plugin

# In the order in which Codex loads them.
LAYER_FILES = ("hooks.json", "config.toml")
# Codex writes these into a home, and never into a project's .codex.
_HOME_MARKERS = ("auth.json", "sessions", "history.jsonl", "installation_id", "version.json")
_STRAY_NAMES = (DEFAULT_HOOKS, "hook.json", "Hooks.json", "hooks.jsonc", "hooks.toml", "settings.json")


@dataclass(frozen=True)
class Target:
    # A "file" belongs to none of the others, so where it will be installed is unknown.
    kind: Literal["project", "home", "plugin", "file"]
    # The project's root, the Codex home, the plugin's root, or the folder of a loose file.
    root: Path
    files: list[HookFile]
    version: Version = PINNED_VERSION

    @property
    def handlers(self) -> list[Handler]:
        return [handler for file in self.files for handler in file.handlers]

    @property
    def project(self) -> Path | None:
        """The project that the hooks belong to. Those of a home or a plugin run in any project."""
        if self.kind == "file":
            return repository_root(self.root) or self.root
        return self.root if self.kind == "project" else None

    def variables(self, data: Path, root: Path | None = None) -> dict[str, str]:
        """What Codex sets for these hooks alone, given a plugin's data folder and, for a copy, its root."""
        return plugin_variables(root or self.root, data) if self.kind == "plugin" else {}


def find_targets(path: Path | None = None, version: Version = PINNED_VERSION) -> list[Target]:
    """The hook sets at `path`, by default the current project. A project that holds plugins has several."""
    place = Path(os.path.abspath(path or "."))
    try:
        if not place.exists():
            raise HarnessError(f"{path} does not exist; name a hook file, project, Codex home or plugin")
        targets = _folder_targets(place, version) if place.is_dir() else [_file_target(place, version)]
    except OSError as error:
        raise HarnessError(f"cannot read {error.filename or place}: {error.strerror}") from error
    if not targets:
        raise HarnessError(
            f"{place} has no .codex/hooks.json, .codex/config.toml, hooks.json or plugin manifest;"
            f" name a hook file, or your Codex home ({find_home().path})"
        )
    return targets


def repository_root(folder: Path) -> Path | None:
    return next(map(Path, folders_in_project(str(folder))), None)


def layer_files(folder: Path) -> list[Path]:
    return [folder / name for name in LAYER_FILES if (folder / name).is_file()]


def stray_files(folder: Path) -> list[Path]:
    """Files in a .codex folder that look like hook files, but have a name that Codex does not look for."""
    if (folder / "hooks.json").is_file():
        return []
    paths = [folder / name for name in _STRAY_NAMES if (folder / name).is_file()]
    return [path for path in paths if _mentions(path, b"hooks")]


def project_layers(root: Path, folder: Path) -> list[Path]:
    """The .codex folders that apply in `folder`, from the project's root down."""
    above = [parent for parent in (*reversed(folder.parents), folder) if parent.is_relative_to(root)]
    return [parent / ".codex" for parent in above if not _is_home(parent / ".codex")]


def _is_home(folder: Path) -> bool:
    usual = (find_home().path, Path(os.path.expanduser("~"), ".codex"))
    if any(os.path.realpath(folder) == os.path.realpath(home) for home in usual):
        return True
    in_project = folder.name == ".codex" and (folder.parent / ".git").exists()
    return not in_project and any((folder / marker).exists() for marker in _HOME_MARKERS)


def _layer_target(folder: Path, paths: list[Path], version: Version) -> Target:
    files = [read_hook_file(path, version) for path in paths]
    if _is_home(folder):
        return Target("home", folder, files, version)
    if folder.name == ".codex":
        return Target("project", repository_root(folder.parent) or folder.parent, files, version)
    is_home = (folder / "config.toml").is_file() and len(layer_files(folder)) > 1
    return Target("home" if is_home and not repository_root(folder) else "file", folder, files, version)


def _file_target(path: Path, version: Version) -> Target:
    if not path.is_file():
        raise HarnessError(f"{path} is not a regular file")
    root = None if path.parent.name == ".codex" else _plugin_root(path)
    if root:
        plugin = Target("plugin", root, read_plugin(root, version), version)
        if path.name == "plugin.json" or (path == root / "hooks.json" and not plugin.files):
            return plugin
        # A repository that is a plugin may also hold templates for a home or a project.
        if any(file.path == path for file in plugin.files) or _mentions(path, b"PLUGIN_ROOT"):
            return replace(plugin, files=[read_hook_file(path, version)])
    return _layer_target(path.parent, [path], version)


def _mentions(path: Path, word: bytes) -> bool:
    with path.open("rb") as file:
        return word in file.read(MAX_BYTES)


def _plugin_root(file: Path) -> Path | None:
    for folder in file.parents:
        if find_manifest(folder):
            return folder
        if (folder / ".git").exists() or folder.name == ".codex":
            break
    # A marketplace can supply the manifest.
    if file.match(DEFAULT_HOOKS) and _mentions(file, b"PLUGIN_ROOT"):
        return file.parents[1]
    return None


def _folder_targets(folder: Path, version: Version) -> list[Target]:
    for home in (folder, folder / ".codex"):
        if _is_home(home) and _is_layer(home):
            return [_layer_target(home, layer_files(home), version)]
    if folder.name == ".codex":
        return [_layer_target(folder, layer_files(folder), version)] if _is_layer(folder) else []
    roots = [folder, *sorted(folder.glob("plugins/*"))]
    targets = _plugins([root for root in roots if (root / MANIFESTS[0]).is_file()], version)
    if _is_layer(folder / ".codex"):
        return [_project(folder, version), *targets]
    # Other tools' manifests work in Codex too, but beside Codex's own files they are meant for those tools.
    targets = targets or _plugins([root for root in roots if find_manifest(root)], version)
    return targets or _loose(folder, version) or _enclosing(folder, version)


def _is_layer(folder: Path) -> bool:
    return bool(layer_files(folder) or stray_files(folder))


def _plugins(roots: list[Path], version: Version) -> list[Target]:
    targets = [Target("plugin", root, read_plugin(root, version), version) for root in roots]
    return [target for target in targets if target.files or (target.root / "hooks.json").is_file()]


def _project(folder: Path, version: Version) -> Target:
    root = repository_root(folder) or folder
    paths = [path for layer in project_layers(root, folder) for path in layer_files(layer)]
    return Target("project", root, [read_hook_file(path, version) for path in paths], version)


def _loose(folder: Path, version: Version) -> list[Target]:
    # Many programs have a config.toml.
    if any(path.name == "hooks.json" or _mentions(path, b"hooks") for path in layer_files(folder)):
        return [_layer_target(folder, layer_files(folder), version)]
    if (folder / DEFAULT_HOOKS).is_file():
        return [_file_target(folder / DEFAULT_HOOKS, version)]
    return []


def _enclosing(folder: Path, version: Version) -> list[Target]:
    root = repository_root(folder)
    targets = _folder_targets(folder.parent, version) if root and root != folder else []
    return [target for target in targets if target.kind != "home"]
