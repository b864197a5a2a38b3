"""What hooks must not be given: files, variables and settings that hold credentials."""

import re
from pathlib import Path
from typing import Any

from ...hooks.context.secrets import MASK, mask_secrets
from ...hooks.credential_files import FOLDERS, NAMES, is_credential_name

_ALSO_SECRET = re.compile(r"\.?(secrets?|credentials?|tokens?)(\.local)?(\.(json|ya?ml|toml|txt|ini))?")
# Hooks need these: samples of a .env, and the rules of a guard that looks for secrets.
_ONLY_ABOUT_SECRETS = re.compile(
    r"\.env.*\.(example|sample|template|dist)|.*secrets?[._-](patterns?|rules?|allowlist)\.\w+"
)
_SECRET_NAME = re.compile(r"token(?!s|_limit)|secret|passw|credential|auth|cookie|(?<![a-z])key|apikey", re.I)
_SECRET_TABLES = ("env", "set", "http_headers", "headers", "query_params")
_URL_LOGIN = re.compile(r"(?<=://)[^/@\s]+@")
_URL_QUERY = re.compile(r"(://[^?\s]*)\?\S*")
# Hosted servers put a key into the path of their address.
_URL_KEY = re.compile(r"(?<=/)(?=[\w=-]{0,200}\d)[\w=-]{24,}")
_URL = re.compile(r"https?://\S+")
# `NAME=value` or `Name: value`, perhaps joined to the option that takes it.
_SETTING = re.compile(r"(?:(--header|--env)=)?([\w.-]+)(=|:(?!//) *)(.+)", re.DOTALL)
# What follows these is the same as an entry of a secret table.
_TABLE_OPTIONS = ("--header", "--headers", "-H", "--env", "-e")
WITHHELD = "withheld-by-hookrig"

# Relative to the home folder.
_CREDENTIAL_STORES = (
    *sorted(FOLDERS | {name for name in NAMES if name.startswith((".", "_"))}),
    *(".docker", ".password-store", ".cargo/credentials.toml"),
    *(".config/gh", ".config/gcloud", ".config/op", ".local/share/keyrings", "Library/Keychains"),
    *(".codex/auth.json", ".codex/.env", ".codex/.credentials.json", ".claude/.credentials.json"),
)


def is_secret_file(name: str) -> bool:
    name = name.lower()
    is_telling = is_credential_name(name) or name in FOLDERS or _ALSO_SECRET.fullmatch(name)
    return bool(is_telling) and not _ONLY_ABOUT_SECRETS.fullmatch(name)


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def credential_stores(home: Path) -> list[Path]:
    return [home / name for name in _CREDENTIAL_STORES]


def without_secrets(value: Any, name: str = "", in_secret_table: bool = False) -> Any:
    """A Codex configuration with the same shape, and no text that could be a credential."""
    if isinstance(value, dict):
        return {
            key: item if key == "hooks" and not name else without_secrets(item, key, name in _SECRET_TABLES)
            for key, item in value.items()
        }
    if isinstance(value, list):
        # The word before an argument names it: `--api-key`, then the key.
        names = [name, *(item if str(item).startswith("-") else name for item in value)]
        return [without_secrets(item, label) for item, label in zip(value, names, strict=False)]
    if not isinstance(value, str):
        return value
    if name.endswith(("_store", "_method", "_mode", "_env_var", "env_key")) and not in_secret_table:
        # These say how to log in, and Codex refuses a value that it does not know.
        return value
    if is_secret_name(name) or (in_secret_table and not Path(value).is_absolute()):
        return WITHHELD
    if setting := _SETTING.fullmatch(value):
        is_entry = bool(setting[1]) or name in _TABLE_OPTIONS
        if is_secret_name(setting[2]) or (is_entry and not Path(setting[4]).is_absolute()):
            return value[: setting.start(4)] + WITHHELD
    value = _URL_QUERY.sub(r"\1", _URL_LOGIN.sub("", value))
    value = _URL.sub(lambda url: _URL_KEY.sub(WITHHELD, url[0]), value)
    return mask_secrets(value).replace(MASK, WITHHELD)
