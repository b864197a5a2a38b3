"""Split a POSIX command line into simple commands and words, keeping what was quoted.

`shlex` drops the quotes and knows no substitutions, and those are what goes wrong in hooks.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

MAX_NESTING = 20
KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"}

_OPERATOR = re.compile(r"&&|\|\||\|&?|[;\n()]|&(?!>)")
_REDIRECTION = re.compile(r"\d*+(?:<<<|>>|>\||[<>]&|&>>?|<>|[<>])")
# Here-documents, `case`, arithmetic, arrays, functions and process substitution.
_BEYOND_US = re.compile(r"\d*+<<(?!<)|case\s|function\s|\(\(|[<>]\(|\w++\+?=\(|[\w-]++\s*+\(\s*+\)")
_BLANK = re.compile(r"(?:[ \t]|\\\n)*+(?:#[^\n]*)?")
_PLAIN = re.compile(r"""[^\s\\'"`$;&|()<>{}]+""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_BRACED = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*)(:?[-=+?]|(?=\}))")
_BACKQUOTED = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
_ANSI_C = re.compile(r"'(?:[^'\\]|\\.)*+'", re.DOTALL)


class ShellSyntaxError(ValueError):
    """No shell can run this line."""


class TooIntricate(Exception):
    """The line may be fine, but it uses syntax that is not followed here."""


@dataclass
class Part:
    kind: Literal["text", "variable", "substitution", "unknown"]
    # The text itself, or the variable's name.
    text: str = ""
    quote: Literal["", "'", '"'] = ""
    # For `${NAME:-word}` and its kin: the operator without its colon, and the word.
    operator: str = ""
    operand: list["Part"] = field(default_factory=list)
    commands: list["Command"] = field(default_factory=list)


@dataclass
class Word:
    parts: list[Part]
    source: str

    @property
    def literal(self) -> str | None:
        """The word's text, if nothing in it is expanded."""
        if all(part.kind == "text" for part in self.parts):
            return "".join(part.text for part in self.parts)
        return None


@dataclass
class Command:
    words: list[Word] = field(default_factory=list)
    redirections: list[Word] = field(default_factory=list)
    # The operators on its two sides.
    before: str = ""
    after: str = ""
    # Where each ( around it stands, outermost first.
    groups: tuple[int, ...] = ()


def parse_shell(line: str, depth: int = 0) -> list[Command]:
    return _Parser(line, depth).commands(inside_parentheses=False)


class _Parser:
    def __init__(self, line: str, depth: int) -> None:
        self.line, self.at, self.depth = line, 0, depth

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.line, self.at)
        if found:
            self.at = found.end()
        return found

    def peek(self) -> str:
        return self.line[self.at : self.at + 1]

    def commands(self, inside_parentheses: bool) -> list[Command]:
        commands = [Command()]
        while self.take(_BLANK) and self.peek():
            current = commands[-1]
            if _BEYOND_US.match(self.line, self.at):
                raise TooIntricate
            if operator := self.take(_OPERATOR):
                if inside_parentheses and operator[0] == ")" and not current.groups:
                    self.at -= 1
                    break
                commands.append(_next_command(current, operator[0], self.at))
            elif self.take(_REDIRECTION):
                self.take(_BLANK)
                current.redirections.append(self.word())
            else:
                current.words.append(self.word())
        if commands[-1].groups:
            raise ShellSyntaxError("a ( is never closed")
        return [command for command in commands if command.words or command.redirections]

    def word(self) -> Word:
        start = self.at
        parts = self.parts(" \t\n;&|()<>", "")
        return Word(parts, self.line[start : self.at])

    def parts(self, stops: str, quote: Literal["", '"']) -> list[Part]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TooIntricate
        parts: list[Part] = []
        while (char := self.peek()) and char not in stops:
            if plain := self.take(_PLAIN):
                parts.append(Part("text", plain[0], quote))
            elif char == "`":
                parts.append(self.backquoted(quote))
            else:
                self.at += 1
                parts += self.special(char, quote)
        self.depth -= 1
        return parts

    def special(self, char: str, quote: Literal["", '"']) -> list[Part]:
        if char == "$":
            return [self.expansion(quote)]
        if char == '"':
            parts = self.parts('"', '"')
            self.close('"', 'a " is never closed')
            return parts
        if char == "'" and not quote:
            start, end = self.at, self.line.find("'", self.at)
            if end < 0:
                raise ShellSyntaxError("a ' is never closed")
            self.at = end + 1
            return [Part("text", self.line[start:end], "'")]
        if char == "\\" and (escaped := self.peek()) and (not quote or escaped in '$`"\\\n'):
            self.at += 1
            return [Part("text", escaped.strip("\n"), "'")]
        return [Part("text", char, quote)]

    def close(self, closer: str, complaint: str) -> None:
        if self.peek() != closer:
            raise ShellSyntaxError(complaint)
        self.at += 1

    def backquoted(self, quote: Literal["", '"']) -> Part:
        found = self.take(_BACKQUOTED)
        if not found:
            raise ShellSyntaxError("a ` is never closed")
        if "\\" in found[1]:
            raise TooIntricate
        return Part("substitution", found[0], quote, commands=parse_shell(found[1], self.depth))

    def expansion(self, quote: Literal["", '"']) -> Part:
        start = self.at - 1
        if name := self.take(_NAME):
            return Part("variable" if name[0].isidentifier() else "unknown", name[0], quote)
        if self.line.startswith("((", self.at):
            raise TooIntricate
        if self.peek() == "(":
            self.at += 1
            commands = self.commands(inside_parentheses=True)
            self.close(")", "a $( is never closed")
            return Part("substitution", self.line[start : self.at], quote, commands=commands)
        if self.peek() == "{":
            braced = self.take(_BRACED)
            operand = self.parts("}", quote)
            self.close("}", "a ${ is never closed")
            return Part("variable", braced[1], quote, braced[2][-1:], operand) if braced else Part("unknown")
        return Part("unknown") if not quote and self.take(_ANSI_C) else Part("text", "$", quote)


def _next_command(current: Command, operator: str, offset: int) -> Command:
    """End `current` at an operator, and return the command that follows it."""
    words = {word.source for word in current.words}
    if ("[[" in words and "]]" not in words and operator in "(|)") or len(current.groups) > MAX_NESTING:
        raise TooIntricate
    if operator == ")" and not current.groups:
        raise ShellSyntaxError("a ) closes nothing")
    if operator == "(" and not words <= {*KEYWORDS, "time"}:
        raise ShellSyntaxError("a ( stands unquoted among a command's words")
    current.after = operator
    groups = {"(": (*current.groups, offset), ")": current.groups[:-1]}.get(operator, current.groups)
    return Command(before=current.before if operator == "(" else operator, groups=groups)
