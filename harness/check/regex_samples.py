"""Make up text that a regular expression matches, whichever language the expression was written for."""

import itertools
import re

MAX_SAMPLES = 12
MAX_REPEAT = 64
MAX_PATTERN = 600

_TOKEN = re.compile(
    r"(?P<open>\((?:\?(?:P?<\w+>|<?[=!]|[a-z-]*:?))?)|(?P<close>\))|(?P<bar>\|)"
    r"|(?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})[?+]?)"
    r"|(?P<set>\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\])|(?P<other>\\.|.)",
    re.DOTALL,
)
_ESCAPES = {"s": " ", "S": "x", "w": "x", "W": " ", "d": "1", "D": "x", "n": "\n", "t": "\t", "r": "\r"}
_POSIX_SETS = {"space": " ", "blank": " ", "digit": "0-9", "upper": "A-Z", "xdigit": "0-9a-f"}


def samples(pattern: str) -> list[str]:
    """A few matching texts, between them covering each alternative. Best effort: never an error."""
    if len(pattern) > MAX_PATTERN:
        return []
    tokens = [(found.lastgroup or "", found[0]) for found in _TOKEN.finditer(pattern)]
    tokens.reverse()
    return list(dict.fromkeys(_alternatives(tokens)))


def _alternatives(tokens: list[tuple[str, str]]) -> list[str]:
    branches: list[list[list[str]]] = [[]]
    while tokens:
        kind, text = tokens.pop()
        pieces = branches[-1]
        if kind == "close":
            break
        if kind == "bar":
            branches.append([])
        elif kind == "open":
            inner = _alternatives(tokens)
            pieces.append([""] if text.endswith(("!", "<=")) else inner)
        elif kind == "repeat" and pieces:
            pieces[-1] = [_repeated(sample, text) for sample in pieces[-1]]
        elif kind != "repeat":
            pieces.append([_member(text) if kind == "set" else _literal(text, tokens)])
    # Round robin, so that a branch with many variants does not crowd out the others.
    rounds = itertools.zip_longest(*map(_joined, branches))
    return [sample for variants in rounds for sample in variants if sample is not None][:MAX_SAMPLES]


def _joined(pieces: list[list[str]]) -> list[str]:
    count = max(map(len, pieces), default=1)
    return ["".join(piece[index % len(piece)] for piece in pieces)[:MAX_PATTERN] for index in range(count)]


def _repeated(sample: str, quantifier: str) -> str:
    if quantifier[0] == "{":
        return sample * min(int(re.split("[,}]", quantifier[1:])[0]), MAX_REPEAT)
    # An optional gap is kept, because the words on its two sides often need it.
    return sample if quantifier[0] == "+" or sample == " " else ""


def _literal(text: str, rest: list[tuple[str, str]]) -> str:
    if text == ".":
        return " " if rest and rest[-1][0] == "repeat" else "."
    if len(text) == 1:
        return "" if text in "^$" else text
    return "" if text[1] in "bBAZz<>" else _ESCAPES.get(text[1], text[1])


def _member(text: str) -> str:
    negated = text.startswith("[^")
    body = re.sub(r"\[:(\w+):\]", lambda found: _POSIX_SETS.get(found[1], "a-z"), text[1 + negated : -1])
    body = re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), body)
    if negated:
        return next((char for char in " x1" if char not in body), "_")
    return " " if " " in body else body[:1]
