"""Tell a hook's own failure from one that isolation causes."""

import os
import re
from pathlib import Path

from ..isolation.secrets import is_secret_file
from .stage import Outcome, Stage
from .symptoms import Symptom

NO_SCRIPT = re.compile(
    r"can't open file|^(?i:error)( \[\w+\])?: Cannot find module '(\w:)?[/\\]|[Cc]an't open |Failed to spawn"
    r"|: \d+: cannot open|(\d|sh): cd: "
    # jq prints null for a field that has no value, and that is no fault of a path.
    r"|^\S*sh(: line \d+|:\d+)?: (?!(line \d+: )?null:)"
    r"(\S.*: No such file or directory|no such file or directory: .*)$",
    re.MULTILINE,
)
NO_FILE = re.compile(r"No such file|ENOENT|FileNotFoundError|cannot find the (file|path)")
_NO_NETWORK = re.compile(
    r"network is unreachable|could not resolve|name resolution|nodename nor|getaddrinfo|\bENOTFOUND|EAI_AGAIN"
    r"|ENETUNREACH|ECONNREFUSED|connection refused|fetch failed|dns error|failed to (fetch|connect|download)"
    r"|error connecting|couldn't connect|urlopen error|ConnectionError"
    r"|ENOTCACHED|network (connectivity|was|is) .{0,4}disabled|offline mode|--offline|GOPROXY=off",
    re.IGNORECASE,
)
_HOME_IMPORTS = re.compile(r"sys\.path\.(insert|append)\(.*(expanduser|home\(\)|HOME)")
_NO_LOGIN = re.compile(
    r"\b(auth login|not logged in|no credentials|unable to locate credentials)", re.IGNORECASE
)
_NODE_MODULE = re.compile(r"Cannot find module '(/[^'\0]+)'")
_PATH = re.compile(r"""['"`‘]([^'"`’\n]+)['"`’]|([\w./\\~-]{2,})""")
_QUIET_NETWORK_EXITS = {"curl": (6, 7), "wget": (4,)}


def not_checked(reason: str, detail: str = "") -> Symptom:
    fix = "Pass --allow-network if you trust it." if "network" in reason else "Try it in Codex itself."
    return Symptom("not-checked", "", f"the hook was not fully checked: {reason}", fix, detail)


def withheld(outcome: Outcome, stage: Stage) -> str | None:
    """What isolation took from the hook, if that is why it failed."""
    workspace, output = stage.workspace, outcome.output
    text = f"{output.stderr[-4000:]}\n{output.error or ''}"
    source = "\n".join(workspace.blueprint.sources[outcome.handler].values())
    quietly = any(
        name in source and output.exit_code in codes for name, codes in _QUIET_NETWORK_EXITS.items()
    )
    if _NO_NETWORK.search(text) or quietly:
        return "needs the network" if workspace.isolation.offline else "needs a server that did not answer"
    if names := workspace.blueprint.withheld_variables.intersection(re.findall(r"\w+", text)):
        return f"needs {min(names)}, and hooks inherit no such variable here"
    if _NO_LOGIN.search(text):
        return "needs a login, and hooks get none here"
    if "No module named" in text and _HOME_IMPORTS.search(source):
        return "imports from a folder in your home, which is not copied"
    return _withheld_file(text, stage)


def _withheld_file(text: str, stage: Stage) -> str | None:
    workspace = stage.workspace
    paths = [quoted or bare for quoted, bare in _PATH.findall(text) if "\0" not in quoted]
    paths = [path for path in paths if re.search(r"[./\\]", path)]
    if re.search("Read-only file system|EROFS|readonly database", text) or (
        workspace.isolation.read_only and any(_is_forbidden(path, text, workspace.scratch) for path in paths)
    ):
        return "uses a file outside its copy, which it may not do here"
    # Node names a module without its suffix.
    modules = [name + end for name in _NODE_MODULE.findall(text) for end in ("", ".js", ".json")]
    for path in modules + (paths if NO_FILE.search(text) or ".env" in text else []):
        original = workspace.original_of(path)
        is_absent = original and not os.path.exists(workspace.sandbox.cwd / path)
        if is_absent and original and _is_left_out(original, workspace.blueprint.plan.withheld):
            return f"needs {original.name}, which is not copied"
    if stage.earlier_failed and NO_FILE.search(text) and not NO_SCRIPT.search(text):
        return "needs a file that the hook of an earlier event failed to write"
    return None


def _is_left_out(original: Path, hidden: list[Path]) -> bool:
    # What lies in a hidden folder cannot be seen from here.
    return (
        os.path.exists(original) or is_secret_file(original.name) or any(map(original.is_relative_to, hidden))
    )


def _is_forbidden(path: str, text: str, scratch: Path) -> bool:
    lines = [line for line in text.splitlines() if re.search("Permission denied|EACCES|not permitted", line)]
    is_outside = os.path.isabs(path) and not Path(path).is_relative_to(scratch)
    # The last path on the line is the one refused; a shell names itself first.
    return is_outside and any(path in line and path not in line.partition(": ")[0] for line in lines)
