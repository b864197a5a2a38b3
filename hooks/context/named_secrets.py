"""Find secrets by the name in front of them, and tell them from code and prose."""

import re

VALUE = r"""(?:\\?"([^"\n\\]{1,500}+)\\?"|'([^'\n]{1,500}+)'|`([^`\n]{1,500}+)`|([^\s"'`\\,<=>]++))"""
# What leads from a name to its value: a sign, a few words and a verb, or a space.
SIGN = r"""(?:[_-]?(?:base|value|prod|dev|\d))?\\?["']?\]?(?:: ?(?:str|string))?[ \t]*+(?::=|=>|[:=>])"""
VERB = r"(?: (?:for|of|to|on|per|di|del\w{0,3})(?: [\w.'-]{1,30}+){1,3}?)? (?:is|was|to|è|e'):? "
CHINESE = r"[ \t]*+(?:改|设置?)?(?:：|是：?|为：?|成)"
PLACEHOLDERS = ("$", "{", "<", "%", "[", "(", "*", "...", "…", "/", "./", "~/", "your", "xxx", "http")
ORDINARY_VALUES = {"none", "null", "true", "false", "string", "required", "optional", "password", "secret"}
# `key` and `token` are everyday words in code. After one of these they name a credential.
CREDENTIAL_KINDS = (
    *("api", "access", "secret", "private", "auth", "signing", "encryption", "master", "license"),
    *("account", "refresh", "session", "bearer", "bot", "deploy", "app", "client", "subscription"),
)


def named_secrets(text: str, lowered: str, word: str, is_password: bool) -> list[tuple[int, int]]:
    """The spans of the secrets that follow `word`, which is looked for in `lowered`."""
    pattern = rf"{word}(?:({SIGN})|({VERB}|{CHINESE})| )[ \t]*+(?={VALUE})"
    spans = []
    for found in re.finditer(pattern.replace(r"<=>]++", r"<=>]{1,500}+"), lowered):
        group = found.lastindex or 0
        start, end = found.span(group)
        quoted = group < 6
        value = text[start:end] if quoted else _trim(text[start:end])
        before = lowered[max(0, found.start() - 30) : found.start()]
        is_setting = found[1] == "=" and text[found.start() : found.start() + len(word)].isupper()
        is_option = _is_option(before)
        qualified = before.rstrip("_- ").endswith(CREDENTIAL_KINDS) or not word.isascii()
        if word == "key" and not qualified:
            secret = (is_setting or bool(found[2])) and _is_random(value, 20)
        elif not (found[1] or found[2] or is_option):
            secret = _is_random(value, 8 if is_password else 16)
        elif is_password:
            literal = is_setting or is_option or (quoted and (" " not in value or word == "passphrase"))
            secret = len(value) >= 4 and (literal or _is_random(value, 6) or value.isdigit())
        else:
            literal = is_setting or is_option or (quoted and qualified and " " not in value)
            secret = (literal and len(value) >= 8) or _is_random(value, 8 if qualified else 12)
        if secret and not _is_placeholder(value):
            spans.append((start, start + len(value)))
    return spans


def _trim(value: str) -> str:
    """An unquoted value, less the punctuation of the sentence, URL or call around it."""
    return re.split(r"[^!-~]|[&;](?=\w+$|$)", value, maxsplit=1)[0].rstrip(".:;)}]")


def _is_option(before: str) -> bool:
    return before.rpartition(" ")[2].startswith("--")


def _is_placeholder(value: str) -> bool:
    return value.lower().startswith(PLACEHOLDERS) or value.lower() in ORDINARY_VALUES


def _is_random(value: str, shortest: int) -> bool:
    """Whether `value` mixes letters and digits as no word does, and is no call or subscript."""
    return (
        len(value) >= shortest
        and any(map(str.isdigit, value))
        and any(map(str.isalpha, value))
        and not any(sign in value for sign in "([ ")
    )
