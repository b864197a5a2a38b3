"""Find a text's structure: its headings, its definitions and its fenced code blocks.

Every pattern starts with a newline, because `re` finds a literal first character at C speed.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..patterns import lazy
from .marks import DEFINITION, MAX_NAME, Mark, line_before, with_ends

_CODE_SUFFIXES = """bash bat c cc cfc cfm cjs clj cpp cs css cxx dart el ex exs go gradle groovy h hpp hs ini
java jl js json jsx kt kts lua m mjs ml php pl pm proto ps1 py pyi pyx r rb rs scala scss sh sql svelte swift
tf toml ts tsx vue xml yaml yml zig zsh"""
CODE_SUFFIXES = frozenset(_CODE_SUFFIXES.split())
PROSE_SUFFIXES = frozenset({"adoc", "markdown", "md", "mdx", "pod", "rst"})

_PROSE = lazy(r"""(?x)\n(?![a-z\n]|[ ]++[^`~.])(?:
        (?P<hashes>\#{1,6})[ ]+(?P<heading>\S.*)
      | (?P<rule>===+|---+|~~~+|\^\^\^+|\*\*\*+|\"\"\"+|\+\+\++|\#\#\#+)[ ]*(?=\n|\Z)
      | (?P<number>[0-9A-Z][0-9]?(?:\.[0-9]{1,2})+)\.?[ \xa0](?<![^\n]{20})(?P<numbered>\S.{0,100})(?=\n\n)
      | (?<!.\n)(?:Chapter|Capitolo|第)[ \xa0]?[0-9]++(?:\.|[ \xa0]?章)[ \xa0](?P<chapter>\S.{0,100})(?=\n\n)
      | (?<!::\n)(?P<option>--?\w[\w-]*+).*::(?=\n[-\t])
      | (?P<indent>[ ]{0,12}+)(?:
            (?P<fence>```+|~~~+)[^`\n]*(?=\n)
          | \.\.[ ](?:\w+:)?(?:\w*(?:function|method|class)|attribute|data|exception|decorator|macro|member
                |type|var|\w*option|envvar|opcode|describe)::[ ]+(?P<described>[^\n(]+)
          | \.\.[ ](?P<module>module)::
    ))""")
_CODE = lazy(r"""(?x)\n(?P<indent>[ \t]{0,8}+)(?:
    (?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|abstract|final|async)[ ])*+
    (?:def|class|function\*?|fn|func(?:[ ]\([^)\n]*\))?|interface|trait|impl|module|sub|struct|enum|type)
    [ ](?P<declared>[\w$]++)(?=[ ]?[(:<{=\[\n]|[ ](?:extends|implements|struct|interface)\b)
  | (?<=\n)(?P<type>(?:[A-Za-z_][\w:<>]*+[ *&]++){1,6})?(?!OF\b)(?P<function>[A-Za-z_][\w:]*+)[ ]?(?:OF\()?
    \([^;{}"]{0,400}?\)(?(type)[^;{}\n]{0,80}+[;{\n]|\s?\{)
  | (?:public|private|protected)[ ](?:[\w<>\[\],.?]++[ ]){1,5}(?P<method>\w+)\(
  | (?<=\n)(?:export[ ])?const[ ](?P<arrow>[\w$]+)[ ]=[ ](?:async[ ])?(?:\(|function)
)""")
_PREAMBLE = ("@", "#", "//", "/*", "*")
_CODE_LINE = lazy(r"[;{}]\n|\n[ \t]*(?:def|class|import|from|return|if|for) [^\n]*[:)\w]\n(?<![ ]\w\n)")


class Outline(NamedTuple):
    marks: list[Mark]
    fences: list[tuple[int, int]]


def suffix_of(name: str) -> str:
    return os.path.splitext(name.removesuffix(".txt"))[1][1:].lower()


def is_code(name: str, text: str) -> bool:
    """Whether this is source code, by the file's name or, where that says nothing, by its first lines."""
    suffix = suffix_of(name)
    if suffix in CODE_SUFFIXES or suffix in PROSE_SUFFIXES:
        return suffix in CODE_SUFFIXES
    sample = text[:20_000]
    if "```" in sample or "\n.. " in sample:
        return False
    return sample.startswith("#!") or len(_CODE_LINE.findall(sample)) * 10 > sample.count("\n") + 1


def _lines_matching(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match, after the offset of the line that it starts on."""
    # The first line has no newline before it, and a copy of the whole text would double the memory.
    if first := pattern.match("\n" + text[:2000]):
        yield 0, first
    for match in pattern.finditer(text):
        yield match.start() + 1, match


def _with_preamble(text: str, start: int) -> int:
    """Decorators and comments belong to the definition below them."""
    for _ in range(40):
        above = line_before(text, start)
        line = text[above:start].strip()
        if line.endswith("*/") and "/*" not in line:
            opening = text.rfind("/*", max(start - 4000, 0), start)
            return opening if opening >= 0 and text[opening - 1 : opening] in "\n" else start
        if not line.startswith(_PREAMBLE):
            break
        start = above
    return start


def _definitions(text: str) -> Iterator[Mark]:
    for start, match in _lines_matching(_CODE, text):
        name = match[match.lastgroup or 0][:MAX_NAME]
        yield Mark(_with_preamble(text, start), DEFINITION + len(match["indent"]), name)


def _underlined(text: str, rule_start: int, rule: str, styles: dict[str, int]) -> Mark | None:
    start = line_before(text, rule_start)
    name = text[start:rule_start].strip()
    if not name or len(name) > 120 or (len(rule) < len(name) and rule[0] not in "=-"):
        return None
    above = line_before(text, start)
    overlined = text[above:start].strip() == rule
    if not overlined and text[above:start].strip():
        return None
    # AsciiDoc puts a listing between two rows of hyphens.
    if rule[0] == "-" and (
        name.startswith("$ ") or (overlined and (len(rule) < len(name) or name[0].islower()))
    ):
        return None
    level = 1 if overlined else styles.setdefault(rule[0], len(styles) + 1)
    return Mark(above if overlined else start, min(level, DEFINITION - 1), name[:MAX_NAME])


def _named(start: int, match: re.Match[str]) -> Mark | None:
    if (kind := match.lastgroup) == "heading":
        return Mark(start, len(match["hashes"]), match[kind][:MAX_NAME].rstrip("# "))
    if kind == "numbered":
        return Mark(start, match["number"].count("."), match[kind][:MAX_NAME])
    if kind == "chapter":
        return Mark(start, 0, match[kind][:MAX_NAME])
    if kind == "option":
        return Mark(start, DEFINITION, match[kind][:MAX_NAME])
    if kind == "described":
        return Mark(start, DEFINITION + len(match["indent"]), match[kind][:MAX_NAME].strip())
    return None


def _fence_end(text: str, fence: str, start: int) -> int:
    """The offset after the line that closes the fence. As in CommonMark, the text's end closes it too."""
    while (found := text.find(fence, start)) >= 0:
        start = text.find("\n", found) + 1 or len(text)
        if not text[text.rfind("\n", 0, found) + 1 : start].strip().strip(fence[0]):
            return start
    return len(text)


def _prose_outline(text: str) -> Outline:
    found = Outline([], [])
    # reStructuredText ranks its styles by their first use, but in joined documents only custom holds.
    styles = {"#": 1, "*": 1, "=": 2, "-": 3}
    fenced_until = 0
    for start, match in _lines_matching(_PROSE, text):
        if start < fenced_until:
            continue
        mark = _underlined(text, start, match["rule"], styles) if match["rule"] else _named(start, match)
        if mark:
            found.marks.append(mark)
        elif match["module"]:
            # The heading above starts a document, which is no part of whatever it was joined to.
            found.marks[-1:-1] = [Mark(last.start, 0, "") for last in found.marks[-1:] if last.level <= 2]
        # A row of tildes is a fence only while it is short; long ones are rules and overlines.
        elif (fence := match["fence"] or match["rule"]).startswith("`") or fence == "~~~":
            fenced_until = _fence_end(text, fence, text.find("\n", start) + 1 or len(text))
            found.fences.append((start, fenced_until))
    return Outline(list(with_ends(text, found.marks)), found.fences)


def outline(text: str, code: bool) -> Outline:
    return Outline(list(_definitions(text)), []) if code else _prose_outline(text)
