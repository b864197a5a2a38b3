"""Where Codex looks for a plugin's hooks, and what it tells them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..generator.events import Version
from ..generator.handlers import Handler
from ..generator.hook_fields import Reader
from ..generator.hook_loader import load_handlers
from ..generator.hookfile import HookFile, read_hook_file
from ..generator.json_nodes import Node
from ..generator.problems import Problem, quoted

# In order of precedence.
MANIFESTS = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json")
DEFAULT_HOOKS = "hooks/hooks.json"
ROOT_VARIABLES = ("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT")
DATA_VARIABLES = ("PLUGIN_DATA", "CLAUDE_PLUGIN_DATA")

_UNREADABLE = ("byte-order-mark", "not-utf8", "invalid-json", "over-limit")


def plugin_variables(root: Path, data: Path) -> dict[str, str]:
    """What Codex adds to the environment of a plugin's hooks."""
    return dict.fromkeys(ROOT_VARIABLES, str(root)) | dict.fromkeys(DATA_VARIABLES, str(data))


def paste_variables(command: str, variables: Mapping[str, str]) -> str:
    """Codex also pastes each `${NAME}` into the command, unquoted, before any shell sees it."""
    for name, value in variables.items():
        command = command.replace(f"${{{name}}}", value)
    return command


def with_plugin_variables(handler: Handler, variables: Mapping[str, str]) -> Handler:
    windows = handler.command_windows and paste_variables(handler.command_windows, variables)
    return replace(handler, command=paste_variables(handler.command, variables), command_windows=windows)


def find_manifest(root: Path) -> Path | None:
    return next((root / name for name in MANIFESTS if (root / name).is_file()), None)


def read_plugin(root: Path, version: Version) -> list[HookFile]:
    """The files whose hooks Codex loads, and the manifest if it holds hooks or faults."""
    default = [root / DEFAULT_HOOKS] if (root / DEFAULT_HOOKS).is_file() else []
    path = find_manifest(root)
    if path is None:
        return [read_hook_file(file, version) for file in default]
    # A manifest is no hook file, so only its tree and its faults as JSON are of use.
    parsed = read_hook_file(path, version)
    manifest = HookFile(path, [], [problem for problem in parsed.problems if problem.rule in _UNREADABLE])
    entry = parsed.root.get("hooks") if parsed.root else None
    declared = None if entry is None or manifest.dropped else _read_entry(manifest, entry, version)
    files = [read_hook_file(file, version) for file in (default if declared is None else declared)]
    if manifest.dropped:
        files = [replace(file, handlers=[]) for file in files]
    return [manifest, *files] if manifest.handlers or manifest.problems else files


def _read_entry(manifest: HookFile, entry: Node, version: Version) -> list[Path] | None:
    """The files that "hooks" names, or None where Codex falls back on the default one."""
    items = entry.children if entry.kind == "array" else [entry]
    if entry.kind == "null":
        return None
    if all(item.kind == "string" for item in items):
        paths = [path for item in items if (path := _declared_path(manifest, item))]
        return [path for path in paths if path.is_file()] if paths else None
    if entry.kind == "array" and items[0].kind == "string":
        _fault(manifest, entry, '"hooks" mixes paths with inline hooks, so Codex loads neither', "Use one.")
        return []
    reader = Reader(version, is_toml=False)
    handlers = [handler for item in items for handler in load_handlers(reader, item, manifest.path)]
    if any(problem.drops == "file" for problem in reader.problems):
        manifest.problems.extend(replace(problem, drops="key") for problem in reader.problems)
        return None
    manifest.problems.extend(reader.problems)
    manifest.handlers.extend(handlers)
    manifest.key_lines.update(reader.key_lines)
    return []


def _declared_path(manifest: HookFile, item: Node) -> Path | None:
    name = item.value
    if not name.startswith("./") or ".." in name.split("/") or name == "./":
        message = f'Codex ignores {quoted(name)}: a path must start with "./" and stay inside the plugin'
        _fault(manifest, item, message, f'Write it like "./{DEFAULT_HOOKS}".')
        return None
    path: Path = manifest.path.parents[1] / name
    if not path.is_file():
        _fault(manifest, item, f"{quoted(name)} is not a file of this plugin", "Correct the path.")
    return path


def _fault(manifest: HookFile, node: Node, message: str, fix: str) -> None:
    manifest.problems.append(Problem("plugin-manifest", node.line, message, fix, "key"))
