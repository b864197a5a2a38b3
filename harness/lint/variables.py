"""Which environment variables a hook can count on."""

import os
import re

from ..targets import Target
from .places import PLUGIN_VALUES, Fault, home_of, read_script

_ALWAYS_THERE = re.compile(
    r"HOME|PATH|PWD|OLDPWD|USER|LOGNAME|SHELL|TERM|LANG|LC_\w+|TMPDIR|PPID|E?UID|RANDOM|SECONDS|IFS|LINENO|REPLY"
    r"|HOSTNAME|OSTYPE|PIPESTATUS|EPOCH\w+|BASH\w*|ZSH_\w+|_|USERPROFILE|USERNAME|(LOCAL)?APPDATA|TE?MP|OS"
    r"|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PROGRAM(FILES|DATA)|COMPUTERNAME|HOME(DRIVE|PATH)"
)
_PROJECT = re.compile(r"(CLAUDE|CODEX|CURSOR|GEMINI|FACTORY)_(PROJECT|WORKSPACE|REPO|CWD|WORKING)\w*")
_PLUGIN = re.compile(r"(CLAUDE_|CODEX_|CURSOR_)?PLUGIN_(ROOT|DATA|DIR)")
_PAYLOAD = re.compile(
    r"(CLAUDE_|CODEX_)?(TOOL_(NAME|INPUT|OUTPUT|RESULT|RESPONSE)\w*|FILE_PATHS?|USER_PROMPT|HOOK_EVENT(_NAME)?)"
    r"|(CLAUDE|CODEX)_(SESSION_ID|THREAD_ID|TURN_ID|TRANSCRIPT\w*|PROMPT|ENV_FILE)|ARGUMENTS"
)


def is_never_set(name: str) -> bool:
    """Whether authors expect the host to set this variable, which Codex does not."""
    return any(pattern.fullmatch(name) for pattern in (_PROJECT, _PLUGIN, _PAYLOAD))


def variable_fault(
    name: str, target: Target, *, leads_to_script: bool = False, in_powershell: bool = False
) -> Fault | None:
    """What to say of a variable that is used with no default and no test."""
    if _ALWAYS_THERE.fullmatch(name) or (target.kind == "plugin" and name in PLUGIN_VALUES):
        return None
    message = f"Codex does not set {name}"
    if name == "CODEX_HOME":
        message += "; it is empty unless the user has set it"
        fallback = 'Test it with if, and fall back on "$HOME/.codex".'
        fix = fallback if in_powershell else 'Write "${CODEX_HOME:-$HOME/.codex}".'
        return Fault("unset-variable", message, fix, "warning")
    if _PROJECT.fullmatch(name):
        return Fault("unset-variable", message, 'Write "$(git rev-parse --show-toplevel)" for the project.')
    if _PAYLOAD.fullmatch(name):
        return Fault("unset-variable", message, "Read it from the JSON payload on standard input.")
    if _PLUGIN.fullmatch(name) and target.kind == "plugin":
        return Fault("unset-variable", message, "Write ${PLUGIN_ROOT} or ${PLUGIN_DATA}.")
    if _PLUGIN.fullmatch(name):
        fix = "Use a full path, or ship these hooks as a plugin's hooks/hooks.json."
        return Fault("unset-variable", f"{message} here; only a plugin's hooks get a plugin folder", fix)
    default = "test it with if" if in_powershell else f"give it a default, as in ${{{name}:-value}}"
    fix = f"Export it wherever Codex starts, or {default}."
    if leads_to_script and name not in os.environ and not _is_in_dotenv(name, target):
        return Fault("unset-variable", f"{message}, and the script's path depends on it", fix, "warning")
    return Fault("inherited-variable", f"{message}; the hook gets it only from the user's environment", fix)


def _is_in_dotenv(name: str, target: Target) -> bool:
    """Codex loads its home's .env into its own environment, which hooks inherit."""
    assignment = rb"(?m)^[ \t]*(?:export +)?%b *=" % name.encode()
    return bool(re.search(assignment, read_script(home_of(target) / ".env")))
