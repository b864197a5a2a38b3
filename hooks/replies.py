"""The shapes that a hook function takes and returns."""

# Importing typing would add several milliseconds to every hook.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Payload = dict[str, "Any"]
Reply = dict[str, "Any"]

# Codex cuts longer context in the middle.
CONTEXT_LIMIT_BYTES = 10_000


def context_reply(event: str, text: str) -> Reply:
    """A reply that hands `text` to the model as a developer message."""
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
