"""Read and change the Codex configuration inside a sandbox."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from ..generator.codex_config import disabling_flag, merge_layers, table
from ..generator.events import Version
from ..generator.handlers import Handler
from ..generator.hookfile import read_hook_file
from ..generator.trust import is_enabled, trust_key, trust_record
from ..hooks.toml_files import read_toml
from .errors import HarnessError
from .sandbox import Sandbox
from .targets import layer_files


def config_folders(sandbox: Sandbox) -> list[Path]:
    """The folders whose hooks.json and config.toml Codex loads, weakest first."""
    user = read_config(sandbox.codex_home)
    if table(user, "projects", str(sandbox.project)).get("trust_level") == "untrusted":
        return [sandbox.codex_home]
    inside = [
        folder for folder in (sandbox.cwd, *sandbox.cwd.parents) if folder.is_relative_to(sandbox.project)
    ]
    return [sandbox.codex_home, *(folder / ".codex" for folder in reversed(inside))]


def merged_table(sandbox: Sandbox, name: str) -> dict[str, Any]:
    """One top-level table of config.toml, with each layer laid over the one before."""
    return merge_layers(table(read_config(folder), name) for folder in config_folders(sandbox))


def active_handlers(sandbox: Sandbox, version: Version) -> list[Handler]:
    """The handlers that a new thread would have, trust aside."""
    if disabling_flag({"features": merged_table(sandbox, "features")}):
        return []
    user, folders = read_config(sandbox.codex_home), config_folders(sandbox)
    paths = [path for folder in [sandbox.codex_home_for_codex, *folders[1:]] for path in layer_files(folder)]
    handlers = [handler for path in paths for handler in read_hook_file(path, version).handlers]
    return [handler for handler in handlers if is_enabled(trust_record(user, trust_key(handler)))]


def set_config(sandbox: Sandbox, *keys: str, value: Any) -> None:
    """Set one key in the sandbox's own config.toml."""
    if table(read_config(sandbox.codex_home), *keys[:-1]).get(keys[-1]) == value:
        return
    with edit_config(sandbox, sandbox.codex_home) as holder:
        for key in keys[:-1]:
            holder = holder.setdefault(key, {})
        holder[keys[-1]] = value


def remove_servers(sandbox: Sandbox, folder: Path, names: Iterable[str]) -> None:
    """Take these MCP servers out of the config.toml in `folder`, where it has them."""
    if present := table(read_config(folder), "mcp_servers").keys() & names:
        with edit_config(sandbox, folder) as config:
            for name in present:
                del config["mcp_servers"][name]


@contextmanager
def edit_config(sandbox: Sandbox, folder: Path) -> Iterator[Any]:
    """The config.toml in `folder`, saved afterwards with its comments."""
    path = folder / "config.toml"
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
    yield document
    replace_file(sandbox, path, document.as_string().encode())


def replace_file(sandbox: Sandbox, path: Path, data: bytes | None) -> None:
    """Write or remove a file, and never the user's original to which a link in the sandbox leads."""
    if not path.parent.resolve().is_relative_to(sandbox.root):
        raise HarnessError(
            f"{path.parent} is a link that leaves the sandbox; load the folder that it leads to"
        )
    path.unlink(missing_ok=True)
    if data is not None:
        path.write_bytes(data)


def read_config(folder: Path) -> dict[str, Any]:
    try:
        return read_toml(str(folder / "config.toml"))
    except ValueError as error:
        raise HarnessError(f"Codex does not start with this configuration: {error}") from error
