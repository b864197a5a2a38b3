"""Which events a matcher selects, by Codex's rules."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from .events import EVENTS
from .handlers import Handler

# Further names that select a tool. The payload always carries the real one.
TOOL_ALIASES = {"apply_patch": ("Write", "Edit"), "spawn_agent": ("Agent",)}


def matches_everything(matcher: str | None) -> bool:
    return matcher in (None, "", "*")


def exact_names(matcher: str) -> list[str] | None:
    """The names that a matcher lists, or None where Codex reads it as a regex."""
    return matcher.split("|") if re.fullmatch(r"[A-Za-z0-9_|]*", matcher) else None


@lru_cache(maxsize=256)
def _compile(pattern: str) -> Callable[[str], bool] | str:
    """A search function, or the reason why there is none."""
    # pydantic-core embeds the regex crate that Codex uses; Python's `re` is another dialect.
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    try:
        schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
        return SchemaValidator(schema).isinstance_python
    except SchemaError as error:
        return re.sub(r"^\s*(error|SchemaError): ", "", str(error).splitlines()[-1]).rstrip(".")


def matcher_error(matcher: str | None) -> str | None:
    """Why Codex rejects this matcher, or None if it accepts it."""
    if matcher is None or matches_everything(matcher) or exact_names(matcher) is not None:
        return None
    compiled = _compile(matcher)
    return compiled if isinstance(compiled, str) else None


def matcher_selects(matcher: str | None, subject: str) -> bool:
    """Whether the matcher accepts this one name, aliases aside."""
    if matcher is None or matches_everything(matcher):
        return True
    if (names := exact_names(matcher)) is not None:
        return subject in names
    compiled = _compile(matcher)
    return not isinstance(compiled, str) and compiled(subject)


def selects_tool(matcher: str | None, tool: str) -> bool:
    return any(matcher_selects(matcher, name) for name in (tool, *TOOL_ALIASES.get(tool, ())))


def handler_matches(handler: Handler, payload: Mapping[str, Any]) -> bool:
    """Whether Codex runs `handler` for `payload`. One that names no event is taken to be of the handler's."""
    if payload.get("hook_event_name", handler.event) != handler.event:
        return False
    field = EVENTS[handler.event].subject
    if field is None or matches_everything(handler.matcher):
        return True
    subject = payload.get(field)
    if not isinstance(subject, str):
        return False
    return (selects_tool if field == "tool_name" else matcher_selects)(handler.matcher, subject)
