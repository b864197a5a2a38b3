"""Notice an interpreter or a launcher that a tool will delete by itself."""

import json
import os
import re
from pathlib import Path

from .pack_hooks import Runtime
from .quoting import shell_word

# The buckets of uv's cache that hold environments. They keep these names wherever the cache is.
_UV_BUCKET = re.compile(r"(archive|builds|environments)-v\d+")


def vanishing_reason(runtime: Runtime) -> str | None:
    """Why commands that name `runtime` will stop working, and how to install hookrig for good."""
    for path in (runtime.python, runtime.launcher):
        # The interpreter itself is a link out of its environment, so only folders are resolved.
        if place := _temporary_place(path.parent) or _temporary_place(path.parent.resolve()):
            return (
                f"{path} is inside {place}, so it will vanish and the hooks will stop. "
                f"Run `uv tool install {_our_source()}` and use the `hookrig` that it installs."
            )
    return None


def _temporary_place(folder: Path) -> str | None:
    if ".nox" in folder.parts:
        return "a .nox folder"
    caches = [
        os.environ.get("UV_CACHE_DIR"),
        os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "uv"),
    ]
    in_cache = any(cache and folder.is_relative_to(os.path.abspath(cache)) for cache in caches)
    return "uv's cache" if in_cache or any(map(_UV_BUCKET.fullmatch, folder.parts)) else None


def _our_source() -> str:
    """Where this hookrig was installed from, as an argument of an installer."""
    from importlib.metadata import distributions

    records = (found.read_text("direct_url.json") for found in distributions(name="hookrig"))
    origin = json.loads(next(filter(None, records), "{}"))
    source = origin.get("url", "hookrig")
    if "vcs_info" in origin:
        source = f"{origin['vcs_info']['vcs']}+{source}@{origin['vcs_info']['commit_id']}"
    return shell_word(source)
