"""The names under which tools and people keep credentials."""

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
_SETTINGS = r"\.(json|ya?ml|toml|ini|txt|xml|csv|conf|cfg|properties)$"
_TELLING_WORD = r"(?<![a-z])(secrets?|credentials?|service.?account|api.?keys?)(?![a-z]|\.rst)"


def is_credential_name(name: str) -> bool:
    name = name.lower()
    if name in NAMES or name.endswith(ENDINGS) or name.startswith(BEGINNINGS):
        return True
    return bool(re.search(_TELLING_WORD, name) and re.search(_SETTINGS, name))
