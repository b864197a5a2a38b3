"""What the two PreToolUse reminders share."""

from ..replies import Payload, Reply, context_reply

# No query or expression that a model writes comes near this.
MAX_CODE_CHARS = 200_000


def argument(payload: Payload, name: str) -> str:
    """The tool call's argument called `name`; empty when it is missing or is not text."""
    arguments = payload.get("tool_input")
    value = arguments.get(name) if isinstance(arguments, dict) else None
    return value[:MAX_CODE_CHARS] if isinstance(value, str) else ""


def reminder(route: str, rules: dict[str, str], faults: dict[str, str]) -> Reply:
    """All the `rules`, led by those in `faults`, which says how this call seems to break each of them."""
    broken = [f"This call seems to {fault}. {rules[name]}" for name, fault in faults.items()]
    others = [rule for name, rule in rules.items() if name not in faults]
    text = " ".join([f"[{route}]", *broken, *others])
    # The user sees only systemMessage, and the model only additionalContext.
    return {"systemMessage": text, **context_reply("PreToolUse", text)}
