"""Guess, from a hook's own source, which texts make it react.

A guard says nothing to ordinary input, so its reply is seen only when the input holds what it looks for.
"""

import re
from collections.abc import Iterator, Mapping

from .regex_samples import samples

MAX_TRIGGERS = 400
MAX_LINE = 2000

# The repeats are possessive, because these patterns meet every kind of line.
_QUOTED = re.compile(r'"((?:\\.|[^"\\])*+)"' r"|'((?:\\.|[^'\\])*+)'|`([^`]*+)`")
_SLASHED = re.compile(
    r"(?:^|[(,=~:\[!&|]|\bif)\s*+/((?:\\.|\[[^\]]*+\]|[^/\\\[])++)/[a-z]*\s*(?:[.,;)\]{]|$)"
)
_SHELL_TEST = re.compile(r"(?:=~|==?)\s++(?=\S*[*\\^(|])(.+?) \]\]|\bgrep(?:\s++-\S++)*+\s++([\w./-]+)")
_SHELL_CASE = re.compile(r"""(?:^|\bin|;;)\s*+((?:"[^"]*+"|'[^']*+'|\\.|\s*+\|\s*+|[^\s()"'\\])++)\)""")
_CONDITION = re.compile(
    r"\b(if|elif|elsif|case|when|grep|any|select|contains|includes|test|(full)?match|search|compile|RegExp"
    r"|(starts|ends)_?with|in)\b|[=!]=|=~|-i?(match|like)\b",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"""^[-(\[{\s]*(r?["'/]|\w+:\s*["'/])|[:=][\w\s]*+[(\[{]|^[\w ]*[A-Z_]\s*=""")
_COMMENT = re.compile(r"#|//|import\b|from\b.*\bimport\b|.*\brequire\(")
# The protocol's own words, variables, and sentences meant for a reader.
_NO_TRIGGER = re.compile(
    r"\.?(hook|tool|session|permission|additional|system|stop|last|transcript|updated)[_A-Z][\w. /\"]*"
    r"|(Pre|Post|Session|Subagent|UserPrompt|Permission)[A-Z]\w+|\.?(command|prompt|cwd|decision|reason)"
    r"|deny|allow|block|Bash|Stop|apply_patch|utf-?8|true|false|null|__\w+__|%s.*|-q\w*|.?"
    r"|\W?\$.*|.*\{\w+\}.*|[A-Z][a-z]\S*( \S+){3,}|(\S+ ){8,}.*"
)
_PLAIN = re.compile(r"[^\\\[\]^${}*+?]*")


def find_triggers(sources: Mapping[str, str]) -> list[str]:
    """Texts that the sources (by file name) seem to look for, the likeliest first."""
    tested: list[str] = []
    listed: list[str] = []
    for name, source in sources.items():
        for line in map(str.strip, source.splitlines()):
            if name.endswith(".md") or len(line) > MAX_LINE or _COMMENT.match(line):
                continue
            if name.endswith((".txt", ".list", ".conf", ".yaml", ".yml")):
                listed += _texts_for(line.lstrip("- "))
            found = [text for literal in _literals(line) for text in _texts_for(literal)]
            if _CONDITION.search(line) or _SHELL_CASE.match(line):
                together = [" ".join(found)] if len(found) > 1 and re.search(r"\band\b|&&", line) else []
                tested += together + found
            elif _LIST_ITEM.search(line):
                listed += found
    # A phrase or a piece of punctuation is far likelier to be a trigger than a bare identifier.
    ranked = sorted(dict.fromkeys(tested + listed), key=str.isidentifier)
    return [text.encode(errors="replace").decode() for text in ranked[:MAX_TRIGGERS]]


def _literals(line: str) -> Iterator[str]:
    basic_grep = "grep" in line and not re.search(r"egrep|grep\s+(-\S+\s+)*-\w*[EP]", line)
    for found in _QUOTED.finditer(line):
        text = found[found.lastindex or 0].replace("\\\\", "\\")
        # A program inside a string, as in `python -c "..."` or `jq '...'`.
        inner = list(_literals(text.replace('\\"', '"'))) if _CONDITION.search(text) else []
        yield from inner or [re.sub(r"\\([|()+?])", r"\1", text) if basic_grep else text]
    yield from _SLASHED.findall(line)
    for found in _SHELL_TEST.finditer(line):
        yield re.sub("[\"']", "", found[found.lastindex or 0])
    for patterns in _SHELL_CASE.findall(line):
        for pattern in patterns.split("|"):
            yield re.sub(r"[\"'\\]", "", pattern.strip().replace("*", " "))


def _texts_for(literal: str) -> list[str]:
    if _NO_TRIGGER.fullmatch(literal):
        return []
    if _PLAIN.fullmatch(literal):
        texts = [literal, *(samples(literal) if "|" in literal else ())]
    elif _PLAIN.fullmatch(literal.replace("*", "")) and ".*" not in literal:
        texts = [re.sub(r"\*+", "x", literal.replace("**/", "").lstrip("*"))]
    else:
        texts = samples(literal)
    tidied = (re.sub(" +", " ", text).lstrip() for text in texts if "\0" not in text)
    return [text for text in tidied if not _NO_TRIGGER.fullmatch(text.strip())]
