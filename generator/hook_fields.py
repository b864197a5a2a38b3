"""Check the objects of a hook file against the schema, as strictly as Codex does and no more."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .events import NEWEST_VERSION, Version, format_version
from .handlers import Handler
from .hook_schema import FAILURE_POLICIES, Field
from .json_nodes import Node
from .problems import Drops, Problem, quoted

MAX_PROBLEMS_PER_RULE = 100

_EXPECTED = {
    "string": "a string",
    "boolean": "true or false",
    "count": "a whole number, zero or more",
    "array": "an array",
    "object": "an object",
    "struct": "an object",
    "policy": '"continue" or "block"',
}
_SURROGATE = re.compile("[\ud800-\udfff]")


def describe(node: Node) -> str:
    if node.kind in ("object", "array"):
        return f"an {node.kind}"
    if node.kind == "string":
        return f"the string {quoted(node.value, 40)}"
    return "null" if node.kind == "null" else str(node.value).lower()[:40]


def policy_name(node: Node) -> object:
    """The choice that `node` makes; Codex also reads `{"block": null}` as `"block"`."""
    if node.kind == "object" and len(node.children) == 1:
        only = node.children[0]
        return only.name if only.kind == "null" or (only.kind == "object" and not only.children) else None
    return node.value


@dataclass
class Reader:
    """Collects the problems of one file."""

    version: Version
    is_toml: bool
    problems: list[Problem] = field(default_factory=list)
    key_lines: dict[Handler, dict[str, int]] = field(default_factory=dict)
    _counts: Counter[tuple[str, Drops]] = field(default_factory=Counter)
    _mangled: set[Node] = field(default_factory=set)

    def report(self, rule: str, node: Node, message: str, fix: str, drops: Drops) -> None:
        self._counts[rule, drops] += 1
        if self._counts[rule, drops] <= MAX_PROBLEMS_PER_RULE:
            self.problems.append(Problem(rule, node.key_line, message, fix, drops))

    def reject(self, rule: str, node: Node, cause: str, fix: str) -> None:
        """Report a fault that costs the whole file."""
        if self.is_toml:
            self.report(rule, node, f"{cause}, so Codex refuses this configuration", fix, "config")
        else:
            self.report(rule, node, f"{cause}, so Codex drops every hook in this file", fix, "file")

    def check_text(self, node: Node | None) -> bool:
        if node is None or node.kind != "string" or not _SURROGATE.search(node.value):
            return True
        if node not in self._mangled:
            self._mangled.add(node)
            cause = f"{quoted(node.value)} holds half of a \\u surrogate pair"
            self.reject("invalid-json", node, cause, "Write the character itself, or both halves.")
        return False

    def fields(
        self, node: Node, schema: Sequence[Field], what: str, skip: int = 0
    ) -> tuple[dict[str, Node], list[Node]]:
        """The sound, non-null members of `node` by name, and the members that Codex does not know."""
        schema = [entry for entry in schema if entry.since <= self.version]
        if node.kind == "object":
            found, unknown = self._by_name(node, schema)
        elif node.kind == "array" and len(node.children) - skip <= len(schema):
            found, unknown = dict(zip(schema, node.children[skip:], strict=False)), []
        else:
            cause = f"{what} is {describe(node)}, not an object"
            self.reject("wrong-type", node, cause, "Write it as an object.")
            return {}, []
        for entry in schema:
            if entry.required and entry not in found:
                self.reject("missing-key", node, f'{what} has no "{entry.name}"', f'Add "{entry.name}".')
        sound = {entry.name: value for entry, value in found.items() if self.check_shape(value, entry)}
        return {name: value for name, value in sound.items() if value.kind != "null"}, unknown

    def _by_name(self, node: Node, schema: Iterable[Field]) -> tuple[dict[Field, Node], list[Node]]:
        entries = {name: entry for entry in schema for name in (entry.name, entry.alias) if name}
        found: dict[Field, Node] = {}
        unknown = []
        for member in node.children:
            if not self.check_text(member.key):
                continue
            entry = entries.get(member.name)
            if entry is None:
                unknown.append(member)
            elif entry in found:
                self.repeated(member, found[entry])
            else:
                found[entry] = member
        return found, unknown

    def repeated(self, member: Node, first: Node) -> None:
        cause = f'"{member.name}" repeats "{first.name}" of line {first.key_line}'
        self.reject("duplicate-key", member, cause, "Merge the two into one.")

    def check_shape(self, node: Node, entry: Field) -> bool:
        if self._fits(node, entry):
            return self.check_text(node)
        expected = _EXPECTED[entry.shape]
        fix = f"Write {expected}."
        if entry.shape == "array" and node.kind == "object":
            fix = "Head the table with [[double brackets]]." if self.is_toml else "Put [ ] around it."
        elif entry.name == "command" and node.kind == "array":
            fix = "Join the words into one shell command line."
        self.reject("wrong-type", node, f'"{entry.name}" is {describe(node)}, not {expected}', fix)
        return False

    def _fits(self, node: Node, entry: Field) -> bool:
        if node.kind == "null":
            return entry.nullable
        if entry.shape == "count":
            minus_zero = node.value == 0 and node.end - node.start == 2 and self.version >= NEWEST_VERSION
            return type(node.value) is int and 0 <= node.value < 2**64 and not minus_zero
        if node.kind == "number" and entry.shape == "object" and not self.is_toml:
            # Inside Codex's JSON reader, a number that is no 64-bit integer is an object.
            return type(node.value) is float or not -(2**63) <= node.value < 2**64
        if entry.shape == "policy":
            return policy_name(node) in FAILURE_POLICIES
        return node.kind in (("object", "array") if entry.shape == "struct" else (entry.shape,))

    def too_new(self, member: Node, schema: Iterable[Field], drops: Drops) -> bool:
        """Report a member that only a later Codex knows."""
        since = next((entry.since for entry in schema if entry.name == member.name), None)
        if since:
            message = f'Codex {format_version(self.version)} does not know "{member.name}" and ignores it'
            fix = f"If you use Codex {format_version(since)} or later, say so with --codex-version."
            self.report("needs-newer-codex", member, message, fix, drops)
        return since is not None
