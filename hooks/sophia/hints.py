"""UserPromptSubmit: point the model at the skills and tools that suit the prompt."""

import os

from ..replies import Payload, Reply, context_reply
from .router import Verdict, weigh
from .table import load_table, user_routes_path


def suggest_routes(payload: Payload) -> Reply | None:
    prompt = payload.get("prompt")
    if not isinstance(prompt, str):
        raise ValueError("the payload has no prompt")
    reply: Reply = {}
    try:
        table = load_table(user_routes_path())
    except (ValueError, OSError) as error:
        reply["systemMessage"] = f"hookrig: using the built-in routes only. {' '.join(str(error).split())}"
        table = load_table()
    if hints := hint_lines(weigh(prompt, payload.get("cwd") or os.getcwd(), table)):
        reply |= context_reply("UserPromptSubmit", "\n".join(hints))
    return reply or None


def hint_lines(verdicts: list[Verdict]) -> list[str]:
    return [f"[{verdict.route}] {verdict.hint}" for verdict in verdicts if verdict.hinted]
