"""Recognise files that hold credentials, by name or by content."""

import os
import re

_NAMES = """.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .s3cfg .boto .htpasswd
.git-credentials .dockercfg .vault-token .yarnrc.yml auth.json credentials kubeconfig secrets"""
_ENDINGS = """.env .pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .keytab .ovpn .kubeconfig .tfvars
.tfvars.json .tfstate .tfstate.backup .secret .secrets _history"""
NAMES = frozenset(_NAMES.split())
ENDINGS = tuple(_ENDINGS.split())
BEGINNINGS = (".env.", ".env-", ".env_", ".credentials", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
FOLDERS = frozenset({".ssh", ".aws", ".azure", ".gnupg", ".kube", ".secrets"})
# Settings that are named after what they hold: `prod-secrets.yaml`, but not `secrets.py`.
_SETTINGS = (
    ".json",
    ".yaml",
    ".yml",
    ".toml",
    ".ini",
    ".txt",
    ".xml",
    ".csv",
    ".conf",
    ".cfg",
    ".properties",
)
_TELLING_WORD = r"(?<![a-z])(secrets?|credentials?|service.?account|api.?keys?)(?![a-z]|\.rst)"
_PRIVATE_KEY = r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\w-]+: [^\n]*\n){1,20}+[A-Za-z0-9+/]{20}"


def has_credential_name(path: str) -> bool:
    name = os.path.basename(path).lower()
    if name in NAMES or name.endswith(ENDINGS) or name.startswith(BEGINNINGS):
        return True
    return name.endswith(_SETTINGS) and bool(re.search(_TELLING_WORD, name))


def in_credential_folder(path: str) -> bool:
    parts = path.split(os.sep)
    return not FOLDERS.isdisjoint(parts) or parts[-2:] == [".docker", "config.json"]


def holds_private_key(text: str) -> bool:
    return "PRIVATE KEY" in text and bool(re.search(_PRIVATE_KEY, text))
