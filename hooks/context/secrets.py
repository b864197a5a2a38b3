"""Mask recognisable secrets in text. This is best effort: a secret that looks like a word stays.

Compiling a pattern takes longer than most hooks spend on their work, so each one is compiled only
when its literal start occurs in the text. That start also lets `re` skip through megabytes.
"""

import re

from ..replies import TYPE_CHECKING
from .excerpts import lower_in_place

if TYPE_CHECKING:
    from collections.abc import Iterable

MASK = "[masked]"
LONG_TEXT = 8192
HEX_DIGITS = b"0123456789abcdef"

Span = tuple[int, int]

# The start that an issuer gives its tokens, and what follows it.
ISSUED_TOKENS = {
    "sk-": r"(?!ecdsa-|ssh-)(?=[\w-]{0,200}[0-9A-Z]|[\w-]{0,20}[a-z]{20})[\w-]{16,}",
    "sk_": r"(?:live|test)_\w{10,}",
    "rk_": r"(?:live|test)_\w{10,}",
    "whsec_": r"[\w+/=]{16,}",
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}"),
    **dict.fromkeys(("glpat-", "glrt-", "dckr_pat_", "GOCSPX-", "sb_secret_"), r"[\w-]{16,}"),
    **dict.fromkeys(("npm_", "hf_", "gsk_", "xai-", "shpat_", "dop_v1_", "lin_api_"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    "LTAI": r"[A-Za-z0-9]{12,24}\b",
    "AKID": r"[A-Za-z0-9]{32}\b",
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w.-]{20,}",
    "xox": r"[a-z]-[\w-]{10,}",
    "xapp-": r"\d-[\w-]{10,}",
    "pypi-": r"AgE[\w-]{20,}",
    "hvs.": r"[\w-]{24,}",
    "SG.": r"[\w-]{16,64}\.[\w-]{16,}",
    "AGE-SECRET-KEY-": r"\w{20,}",
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
}

# Places that hold a secret whatever it looks like, matched in lower case. Group 1 is the secret.
QUOTED_OR_WORD = r"""("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'-][^\s"']*)"""
SECRET_PLACES = {
    "://": r"""[^\s/:@"']{0,200}+:(?!\d+[/?])([^\s/"']{1,300})@(?=[\w\[])""",
    "https://": r"([\w-]{24,300}+)@",
    "authorization": r"""(?:\\?["']?\]?[ \t]*[:=]|["'],(?= ?["']\w+ ))[ \t]*\\?["']?"""
    r"(?:(?:bearer|basic|digest|token|apikey|bot|negotiate)[ \t]+|(?=[\w.~+/=-]{0,60}\d))"
    r"([\w.~+/=:-]{6,}+)(?!\()",
    "bearer ": r"(?=[\w.~+/-]{0,60}\d|\w{24})([\w.~+/=-]{12,})",
    "cookie": r"""(?:: |["']: ?["'])([\w.-]{1,100}=[^\r\n"']+)""",
    "hooks.slack.com/services/": r"([\w/]{20,})",
    "/api/webhooks/": r"\d+/([\w-]{30,})",
    "telegram.org/bot": r"\d+:([\w-]{30,})",
    "sig=": r"(?<=[?&]sig=)([\w%+/=]{20,})",
    "signature=": r"([\w%+/=]{20,})",
    "identified by ": r"'([^'\n]{1,200})'(?=[;\s\"]|$)",
}
# The same for commands, where -p and -P differ.
OPTIONS = r"(?:[^\s|;&]{0,300}+(?:[ \t]|(?<=\\)\n)++){0,30}?(?<=\s)"
# "pass" is an everyday word in test output, so what follows has to mix letters and digits.
MIXED = r"""(?=[^\s\d]{0,60}\d)(?=[^\sA-Za-z]{0,60}[A-Za-z])([^\s"'\\,;&()\[]{6,200}+)(?![(\[])"""
SECRET_OPTIONS = {
    "curl ": OPTIONS + r"""(?:(?:-u ?|--user[ =])["']?[^\s:]{0,100}:|-b ["']?[\w-]{1,60}=)([^\s"']+)""",
    **dict.fromkeys(("mysql", "mariadb"), rf"{OPTIONS}-p{QUOTED_OR_WORD}"),
    "sshpass ": rf"-p ?{QUOTED_OR_WORD}",
    "redis-cli ": rf"{OPTIONS}-a {QUOTED_OR_WORD}",
    **dict.fromkeys(
        ("docker login", "podman login", "az login", "mongosh"), rf"{OPTIONS}-p {QUOTED_OR_WORD}"
    ),
    **dict.fromkeys(("sqlcmd ", "zip "), rf"{OPTIONS}-P ?{QUOTED_OR_WORD}"),
    "ldapsearch ": rf"{OPTIONS}-w {QUOTED_OR_WORD}",
    **dict.fromkeys(("storepass ", "keypass ", "requirepass ", "ConvertTo-SecureString "), QUOTED_OR_WORD),
    **dict.fromkeys(("sqlplus ", "jdbc:oracle:thin:"), r"\w{1,60}/([^\s@]{1,200})@"),
    **dict.fromkeys(("pass", "Pass", "pw"), rf"""["']?(?: ?=|:) ?["']?{MIXED}"""),
    **dict.fromkeys(("PASS=", "PW="), rf"""["']?{MIXED}"""),
    "auth=(": r"""[^,\n]{1,100}, ?["']([^"'\n]{1,200})["']""",
}
# Here the telling text comes after the secret, so each pattern is whole.
SECRETS_BEFORE = {
    "@tcp(": r""":([^\s:"']{1,200})@tcp\(""",
    "sudo -S": rf"echo {QUOTED_OR_WORD} ?\| ?sudo -S",
    "chpasswd": r"""echo ["']?[\w-]{1,60}:([^\s"']{1,200})["']? ?\| ?(?:sudo )?chpasswd""",
    " as the password": rf""" ["'`]?{MIXED}["'`]? as the password""",
}

# Words that announce a secret, which then has to look like one: `token = next(tokens)` is code.
PASSWORD_WORDS = (
    *("password", "passwd", "passphrase", "passcode", "_pass", "pwd", "secret", "parola d'ordine"),
    *("密码", "密碼", "口令"),
)
KEY_WORDS = ("token", "key", "credential", "_auth", "-auth", '"auth', "chiave", "密钥", "秘钥", "令牌")
PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"


def mask_secrets(text: str) -> str:
    """`text` with each secret replaced by MASK. Every line keeps its number."""
    lowered = lower_in_place(text)
    exact, folded = _skeleton(text), _skeleton(lowered)
    spans = _issued_tokens(text, _present(ISSUED_TOKENS, text, exact))
    spans += _private_keys(text) if _present(["PRIVATE KEY"], text, exact) else []
    spans += _secret_places(SECRET_OPTIONS, text, _present(SECRET_OPTIONS, text, exact))
    spans += _secret_places(SECRET_PLACES, lowered, _present(SECRET_PLACES, lowered, folded))
    for marker in _present(SECRETS_BEFORE, text, exact):
        spans += _captured(SECRETS_BEFORE[marker], text)
    if words := _present((*PASSWORD_WORDS, *KEY_WORDS), lowered, folded):
        from .named_secrets import named_secrets

        for word in words:
            spans += named_secrets(text, lowered, word, is_password=word in PASSWORD_WORDS)
    return _masked(text, spans)


def _masked(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += text[done:start], MASK
        pieces.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _skeleton(text: str) -> bytes | None:
    """The distinct lines of a long text without numbers and ids, which for a log is very little."""
    if len(text) < LONG_TEXT:
        return None
    return b"\n".join(set(text.encode(errors="replace").translate(None, HEX_DIGITS).split(b"\n")))


def _present(starts: "Iterable[str]", text: str, skeleton: bytes | None) -> list[str]:
    if skeleton is not None:
        starts = [start for start in starts if start.encode().translate(None, HEX_DIGITS) in skeleton]
    return [start for start in starts if start in text]


def _issued_tokens(text: str, starts: list[str]) -> list[Span]:
    spans = []
    for start in starts:
        literal = re.escape(start)
        # A token starts a word, or follows an escaped line break or a colour code.
        edge = rf"(?:(?<![\w-]{literal})|(?<=\\n{literal})|(?<=[\[;]\d\dm{literal})|(?<=\[\dm{literal}))"
        spans += [
            found.span() for found in re.finditer(literal + edge + ISSUED_TOKENS[start], text, re.ASCII)
        ]
    return spans


def _private_keys(text: str) -> list[Span]:
    # The end marker is optional, because output is often cut short.
    gap = r"""(?:[\s"'+,>]|\\[rn]){0,80}+"""
    line = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*|[A-Za-z0-9+/=]{16,}+"
    end = rf"(?:(?:{gap}[A-Za-z0-9+/=]{{1,15}}){{0,2}}{gap}-----END [A-Z ]{{0,60}}-----)?"
    return [found.span() for found in re.finditer(rf"{PRIVATE_KEY}(?:{gap}(?:{line}))++{end}", text)]


def _secret_places(places: dict[str, str], text: str, starts: list[str]) -> list[Span]:
    return [
        span
        for start in starts
        if not start.endswith("//") or "@" in text
        for span in _captured(re.escape(start) + places[start], text)
    ]


def _captured(pattern: str, text: str) -> list[Span]:
    return [
        found.span(1)
        for found in re.finditer(pattern, text, re.ASCII)
        if not found[1].lstrip("\"'").startswith(("$", "{", "<", MASK))
    ]
