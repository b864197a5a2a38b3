"""Read a file as text, or say why it does not belong in an index."""

import codecs
import os
import re
import stat
from fnmatch import translate

from .limits import MAX_FILE_BYTES
from .store import Document

CREDENTIALS = "credentials"

_CREDENTIAL_NAMES = """.env .env.* .env-* *.env .envrc .dev.vars *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks
*.keystore *.kdbx *.keytab *.ovpn id_rsa* id_dsa* id_ecdsa* id_ed25519* .netrc _netrc .npmrc .pypirc .pgpass
.my.cnf .s3cfg .boto .htpasswd .git-credentials .dockercfg .vault-token .*_history credentials .credentials*
auth.json kubeconfig *.kubeconfig *.tfvars *.tfvars.json *.tfstate *.tfstate.* *.secret *.secrets .secrets
secrets client_secret*.json service?account*.json"""
_CREDENTIAL_NAME = re.compile(
    "|".join(map(translate, _CREDENTIAL_NAMES.split()))
    + r"|(.*[._-])?(secrets?|credentials?)([._-]\w+)?\.(json|ya?ml|toml|ini|txt|xml|csv|conf|cfg|properties)\Z"
)
CREDENTIAL_FOLDERS = frozenset({".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".secrets"})
_PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\w-]+: [^\n]*\n){1,20}+[A-Za-z0-9+/]{20}"
)
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


class Skipped(Exception):
    """This file is left out. The message is the reason, in a word or two."""


def decode(data: bytes) -> str | None:
    """The text in these bytes, or None if they are binary."""
    if data.startswith(b"%PDF-"):
        return None
    if b"\0" not in data[:8192]:
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            pass
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return None if best is None else str(best)


def stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def has_credential_name(path: str) -> bool:
    return bool(_CREDENTIAL_NAME.match(os.path.basename(path).lower()))


def read_file(path: str, label: str) -> Document:
    """The file at `path`, which has no links left in it. Raises Skipped, or OSError."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise Skipped("not a regular file")
    if status.st_size > MAX_FILE_BYTES:
        raise Skipped(f"over {MAX_FILE_BYTES >> 20} MiB")
    with open(path, "rb") as file:
        text = decode(file.read(MAX_FILE_BYTES))
    if text is None:
        raise Skipped("binary")
    if _PRIVATE_KEY.search(text):
        raise Skipped(CREDENTIALS)
    return Document(label, text, "file", path, stamp(status))
