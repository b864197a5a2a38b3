"""The few variables and home folders that hooks need to find their interpreters and packages."""

import os
import re
import sys
from pathlib import Path

from ..codex_binary import path_for_hooks
from ..sandbox import INHERITED
from .secrets import is_secret_name

_TOOLCHAIN_VARIABLE = re.compile(
    r"(PYENV|RBENV|NODENV|GOENV|NVM|FNM|VOLTA|ASDF|MISE|SDKMAN|CONDA|MAMBA|HOMEBREW|PNPM|BUN|DENO|RUSTUP|DOTNET"
    r"|JAVA|GEM|UV_PYTHON|UV_TOOL|COREPACK)_(ROOT|DIR|DATA_DIR|INSTALL_DIR|HOME|BIN|PATH|PREFIX|INSTALL|TOOLCHAIN"
    r"|SYMLINK|(\w+_)?VERSION)|VIRTUAL_ENV|PYTHON(PATH|HOME|USERBASE)|NODE_PATH|GOROOT|GOMODCACHE|PERL5LIB"
    r"|(DY)?LD_LIBRARY_PATH|DEVELOPER_DIR|SDKROOT|NIX_LD\w*|LOCALE_ARCHIVE|SSL_CERT_(FILE|DIR)"
)
# The sandbox has its own, or another program set them for this one run of hookrig.
_NOT_THE_USERS = re.compile(
    r"(CLAUDE|CODEX|PLUGIN|CURSOR|GEMINI|GIT|GITHUB|XDG)_\w+|(OLD)?PWD|_"
    r"|HOME(PATH)?|USERPROFILE|(LOCAL)?APPDATA|TE?MP(DIR)?"
)
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY")

# Package managers would otherwise retry for a minute or more, and look like a hook that hangs.
OFFLINE_VARIABLES = {
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "PIP_RETRIES": "0",
    "UV_OFFLINE": "1",
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
}

# Relative to the home folder, where version managers look for them.
TOOLCHAIN_FOLDERS = (
    *(".pyenv", ".rbenv", ".nodenv", ".goenv", ".nvm", ".fnm", ".volta", ".asdf", ".sdkman", ".rustup"),
    *(".cargo/bin", ".bun/bin", ".deno/bin", ".dotnet/tools", ".gem", ".npm-global", ".nix-profile"),
    *("go/bin", "go/pkg/mod", "miniconda3", "miniforge3", "anaconda3", "micromamba", ".virtualenvs"),
    *(".local/bin", ".local/lib", ".local/pipx", "Library/Python", "Library/pnpm", ".node_modules"),
    *(f".local/share/{name}" for name in ("mise/installs", "mise/shims", "uv/python", "uv/tools")),
    *(f".local/share/{name}" for name in ("pipx", "pnpm", "fnm", "virtualenvs")),
    *(".cache/pypoetry/virtualenvs", ".cache/node/corepack", ".config/nvm"),
    *("AppData/Roaming/npm", "AppData/Roaming/Python", "AppData/Roaming/uv", "AppData/Local/Programs"),
)
TOOLCHAIN_FILES = (".tool-versions", ".python-version", ".nvmrc", ".node-version", ".config/mise/config.toml")


def _inherited() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ}


def variables_for_hooks(hook_text: str, network: bool) -> dict[str, str]:
    """What hooks inherit: toolchain settings, and the folders that they ask for by name."""
    words = set(re.findall(r"\w+", hook_text))
    passed = {}
    for name, value in os.environ.items():
        named = name in words and not _NOT_THE_USERS.fullmatch(name) and not is_secret_name(name)
        proxy = network and name.upper() in _PROXIES and "@" not in value
        if proxy or _TOOLCHAIN_VARIABLE.fullmatch(name) or (named and _is_program_or_folder(value)):
            passed[name] = value
    return passed


def _is_program_or_folder(value: str) -> bool:
    return os.path.isabs(value) and os.access(value, os.X_OK)


def withheld_variables(hook_text: str, passed: dict[str, str]) -> set[str]:
    """The variables that hooks name and do not get here, though under Codex they well may."""
    names = set(re.findall(r"\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b", hook_text)) - passed.keys()
    return {name for name in names if is_secret_name(name) or name in os.environ} - {
        name for name in names if _NOT_THE_USERS.fullmatch(name) and not is_secret_name(name)
    }


def worker_environment(scratch: Path) -> dict[str, str]:
    """Enough for hookrig itself to start. Hooks can read their parent's environment, so it has no more."""
    own = ("HOME", "USERPROFILE", "APPDATA", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUSERBASE")
    return {
        **_inherited(),
        # The worker may be unable to find the Codex that was chosen here.
        "PATH": path_for_hooks(os.environ),
        **{name: os.environ[name] for name in own if name in os.environ},
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
        "PYTHONPATH": os.pathsep.join(path for path in sys.path if os.path.isabs(path)),
        "PYTHONUTF8": "1",
    }
