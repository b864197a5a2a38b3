"""Where a Codex home keeps its settings, and what they say about hooks."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..hooks.codex_home import codex_home
from ..hooks.toml_files import read_toml

# In order of precedence; `codex_hooks` is the older name.
FEATURE_FLAGS = ("hooks", "codex_hooks")


@dataclass(frozen=True)
class CodexHome:
    path: Path
    # How Codex may spell this folder in trust keys.
    spellings: tuple[Path, ...]

    @property
    def hooks_file(self) -> Path:
        return self.path / "hooks.json"

    @property
    def config_file(self) -> Path:
        return self.path / "config.toml"

    @property
    def our_folder(self) -> Path:
        return self.path / "hookrig"


def find_home(user_home: Path | None = None) -> CodexHome:
    """`user_home/.codex`, or else the home that Codex would use."""
    path = Path(os.path.abspath(user_home / ".codex" if user_home else codex_home()))
    # Codex resolves links in CODEX_HOME, but not in the default ~/.codex. A given home may be either.
    if user_home:
        return CodexHome(path, tuple(dict.fromkeys((path.resolve(), path))))
    return CodexHome(path, (path.resolve() if os.environ.get("CODEX_HOME") else path,))


def table(config: dict[str, Any], *keys: str) -> dict[str, Any]:
    """The table at `keys`, or an empty one when it is missing or is not a table."""
    for key in keys:
        value = config.get(key)
        config = value if isinstance(value, dict) else {}
    return config


def merge_layers(layers: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Lay settings over each other, weakest first. Tables merge at every depth; other values replace."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merge_layers([merged[key], value]) if both_tables else value
    return merged


def disabling_layer(layers: Mapping[Path, dict[str, Any]]) -> tuple[Path, str] | None:
    """The file and the key that switch hooks off, among `layers` given weakest first."""
    features = {path: table(settings, "features") for path, settings in layers.items()}
    flag = disabling_flag({"features": merge_layers(features.values())})
    return (
        next(((path, flag) for path in reversed(features) if flag in features[path]), None) if flag else None
    )


def disabling_flag(config: dict[str, Any]) -> str | None:
    """The key under [features] that switches hooks off, if one does.

    Raises ValueError when the setting cannot be understood.
    """
    features = config.get("features", {})
    if not isinstance(features, dict):
        raise ValueError("`features` is not a table")
    for flag in FEATURE_FLAGS:
        if not isinstance(features.get(flag, True), bool):
            raise ValueError(f"features.{flag} is {features[flag]!r}, but must be true or false")
    deciding = next((flag for flag in FEATURE_FLAGS if flag in features), None)
    return deciding if deciding and not features[deciding] else None


def enabled_plugins(config: dict[str, Any]) -> list[str]:
    """The ids, as NAME@MARKETPLACE, of the plugins that are switched on."""
    if table(config, "features").get("plugins") is False:
        return []
    return [name for name in table(config, "plugins") if table(config, "plugins", name).get("enabled", True)]


def feature_warnings(home: CodexHome) -> list[str]:
    """Why hooks may be switched off in `home`. They are on unless config.toml says otherwise."""
    try:
        flag = disabling_flag(read_toml(str(home.config_file)))
    except (OSError, ValueError) as error:
        return [f"Cannot tell whether hooks are switched on in {home.config_file}: {error}"]
    if flag:
        return [f"Hooks are switched off: {home.config_file} has `{flag} = false` under [features]."]
    return []
