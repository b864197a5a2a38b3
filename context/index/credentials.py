"""Recognise files that hold credentials, by name or by content."""

import os
import re

from ...hooks.credential_files import FOLDERS, is_credential_name

_PRIVATE_KEY = r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\w-]+: [^\n]*\n){1,20}+[A-Za-z0-9+/]{20}"


def has_credential_name(path: str) -> bool:
    return is_credential_name(os.path.basename(path))


def in_credential_folder(path: str) -> bool:
    parts = path.split(os.sep)
    return not FOLDERS.isdisjoint(parts) or parts[-2:] == [".docker", "config.json"]


def holds_private_key(text: str) -> bool:
    return "PRIVATE KEY" in text and bool(re.search(_PRIVATE_KEY, text))
