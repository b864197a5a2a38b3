"""Find secrets by the name in front of them, and tell them from code and prose."""

import re
from itertools import pairwise

# The rest of a longer name, as in TOKEN_GITHUB. It may as well be `token_type`, so it proves less.
SUFFIX = r"(?:[_-]?(?:base|value|prod|dev|\d)|(?P<suffix>s|(?:[_-][a-z0-9]{1,12}+){1,2}))??"
# What leads from a name to its value: a sign, a few words and a verb, or just a gap.
CLOSING = r"""\\?["'`]?\]?(?:\*\*)?"""
VALUE_FIELD = r""",?\s{0,20}+"?value"?[:=]"""
SIGN = rf"(?:: ?str(?:ing)?)?[ \t]*+(?::=|\?=|=>|=(?!=)|:(?:\*\*)?|>|%3d)|{VALUE_FIELD}"
OWNER = r" (?:for|of|to|on|per|di|del\w{0,3})(?: [^ \n]{1,60}+){1,3}?"
VERB = rf"(?:{OWNER})? (?:is|was|to|è|e')(?: now)?:? |{OWNER}(?<=:) (?!.[ ,)])|'s "
CHINESE = r" ?(?:改|设置?)?(?:：|是：?|为：?|成)"
GAP = r""" \| |[ \t]|(?:["'], ?|\()(?=["'])|(?<![ -~])"""
QUOTED = r"""b?(?P<quote>\\?"|['`“「])(?P<quoted>[^\n]{0,500}?)(?:(?P=quote)|[”」])"""
VALUE = rf"""{QUOTED}|(?P<bare>[^\s"'`\\,<]{{1,500}}+)"""
AFTER_NAME = rf"(?:{SUFFIX}{CLOSING}(?P<sign>{SIGN})|(?P<verb>{VERB}|{CHINESE})|{GAP})[ \t]*+(?:{VALUE})"

PLACEHOLDERS = ("${", "$(", "%(", "%s", "**", "..", "./", "~/", "your", "xxx", "http", *"{<[(…")
ORDINARY_VALUES = ("none", "null", "true", "false", "string", "required", "optional", "undefined", "password")
# `key` and `token` are everyday words in code. After one of these they name a credential.
CREDENTIAL_KINDS = (
    *("api", "access", "secret", "private", "auth", "signing", "encryption", "master", "license"),
    *("account", "refresh", "session", "bearer", "bot", "deploy", "app", "client", "subscription"),
)


class Candidate:
    """A value that follows a telling word."""

    def __init__(self, text: str, word: str, start: int, found: re.Match[str]) -> None:
        self.word = word
        self.quoted = found["quoted"] is not None
        self.start, end = found.span("quoted" if self.quoted else "bare")
        self.value = text[self.start : end] if self.quoted else _trim(text[self.start : end])
        self.end = self.start + len(self.value)
        self.before = found.string[max(0, start - 30) : start]
        self.after = text[self.end : self.end + 30]
        self.sign, self.verb, self.suffix = found["sign"], found["verb"], found["suffix"]
        is_setting = self.sign == "=" and text[start : start + len(word)].isupper()
        is_option = self.before.rpartition(" ")[2].startswith("--") and not self.value.startswith("-")
        # In NAME=value and after --name there is never a variable's name.
        self.literal = is_setting or (is_option and not self.value.replace("_", "").isupper())

    def is_secret(self, is_password: bool) -> bool:
        if self.suffix:
            # Names of things, such as `db-credentials-v2`, have separators and no capitals.
            is_name = self.value.islower() and not self.value.isalnum()
            fits = _is_random(self.value, 8 if is_password else 20) and not (is_name or _is_code(self.value))
            found = fits and (self.literal or (is_password and self.quoted))
        else:
            found = self.is_password() if is_password else self.is_key()
        is_generated = bool(self.sign or self.verb) and _is_generated(self.value)
        return (found or is_generated) and not self.is_placeholder()

    def is_password(self) -> bool:
        value = self.value
        if self.literal:
            return len(value) >= 4
        if not (self.sign or self.verb):
            return _is_random(value, 7) and not _is_code(value) and "/" not in value
        if self.quoted:
            is_label = " " in value and (value[0].isupper() or self.word in value) and not _has_digit(value)
            return len(value) >= 4 and not is_label
        if len(value) < 6 or (self.sign and _is_code(value)):
            return False
        has_symbol = any(sign in value[1:] for sign in "@#$%^&*+") or value.count("-") >= 2
        return _has_digit(value) or has_symbol or self._is_plain_setting()

    def is_key(self) -> bool:
        value = self.value
        qualified = self.before.rstrip("_- ").endswith(CREDENTIAL_KINDS) or not self.word.isascii()
        names_itself = self.word.strip("_") in value.lower() and value.replace(".", "").isidentifier()
        is_name = names_itself and value[-1].isalpha() and (len(value) < 32 or not value.isalnum())
        if not (self.quoted or self.literal) and (is_name or _is_code(value)):
            return False
        if self.word == "key" and not qualified:
            return bool(self.literal or self.verb) and _is_random(value, 20)
        if self.literal or ((self.sign or self.verb) and self.quoted and qualified and " " not in value):
            return len(value) >= 8 and (qualified or any(map(str.isalpha, value)))
        if self.sign or self.verb:
            return _is_random(value, 8 if qualified else 12)
        return _is_random(value, 16) and "/" not in value[:12]

    def is_placeholder(self) -> bool:
        value = self.value
        name = value.strip("$%").replace("env:", "")
        is_variable = value[:1] in "$%" and name.isidentifier() and (name.isupper() or not _has_digit(name))
        is_path = value.startswith("/") and ("." in value or self.word == "pwd" or not _is_random(value, 30))
        return (
            is_variable
            or is_path
            or value.lower().startswith(PLACEHOLDERS)
            or value.lower() in ORDINARY_VALUES
        )

    def _is_plain_setting(self) -> bool:
        """A word that ends a line of YAML, or a field of a connection string."""
        if self.sign not in (":", "=", ">") or any(
            part in self.value.lower() for part in ("pass", "pw", "secret")
        ):
            return False
        if self.sign == ":":
            return self.value.islower() and self.after[:1] in "\r\n"
        next_field = self.after[1:].partition(" ")[0] if self.after.startswith(" ") else ""
        return self.after[:1] in "\r\n;&<\"'" or "=" in next_field


def named_secrets(text: str, lowered: str, word: str, is_password: bool) -> list[tuple[int, int]]:
    """The spans of the secrets that follow `word`, which is looked for in `lowered`."""
    after_name = re.compile(AFTER_NAME).match
    spans = []
    end = 0
    while (start := lowered.find(word, end)) >= 0:
        end = start + len(word)
        if (found := after_name(lowered, end)) and len(found["quoted"] or found["bare"] or "") >= 4:
            candidate = Candidate(text, word, start, found)
            if candidate.is_secret(is_password):
                spans.append((candidate.start, candidate.end))
                end = candidate.end
    return spans


def _trim(value: str) -> str:
    """An unquoted value, less the sentence, URL or call that goes on after it."""
    if not value.isascii():
        value = next((value[:index] for index, sign in enumerate(value) if sign >= "\u2000"), value)
    for separator in "&;":
        head, _, tail = value.partition(separator)
        if "=" in tail.rstrip("=") or not tail.strip("&="):
            value = head
    return value.rstrip(".:;)}]")


def _is_code(value: str) -> bool:
    """A call, a subscript or an attribute."""
    name = value.partition("(")[0].partition("[")[0]
    parts = name.split(".")
    if not all(map(str.isidentifier, parts)):
        return False
    return name != value or (
        len(parts) > 1 and len(parts[0]) < 20 and (parts[0].islower() or parts[0].isalpha())
    )


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _is_random(value: str, shortest: int) -> bool:
    """Whether `value` mixes letters and digits as no word does."""
    return len(value) >= shortest and _has_digit(value) and any(map(str.isalpha, value)) and " " not in value


def _is_generated(value: str) -> bool:
    """Whether `value` changes between capitals, small letters and digits more often than a name does."""
    if (
        len(value) < 24
        or value.islower()
        or value.isupper()
        or not value.strip("=").replace("/", "").isalnum()
    ):
        return False
    kinds = [sign.isupper() - sign.isdigit() for sign in value]
    return sum(first != second for first, second in pairwise(kinds)) >= 0.45 * len(value)
