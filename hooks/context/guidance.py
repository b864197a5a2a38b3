"""The little that the hooks say unasked. CONTEXT_MODE_GUIDANCE=off silences it."""

import os

from ..replies import Payload
from .excerpts import byte_size

GUIDANCE = (
    "context-mode is available. When output may be large (logs, test runs, data files, web pages), use "
    "ctx_execute, ctx_execute_file or ctx_fetch_and_index and print only what you need; ctx_read pages "
    "through the rest. ctx_search also finds earlier prompts, commands and conclusions of this thread. "
    "Keep using your usual tools for edits, short commands and long-running processes."
)
TIP = "That output was large. Next time, ctx_execute can run the command and return only the lines you need."
FLOOD_BYTES = 16_000


def guidance_is_on() -> bool:
    return os.environ.get("CONTEXT_MODE_GUIDANCE", "").strip().lower() not in ("off", "0", "false", "no")


def deserves_tip(payload: Payload) -> bool:
    """Only a shell command can be moved to ctx_execute."""
    match payload:
        case {"tool_name": "Bash", "tool_response": str(output)}:
            return byte_size(output) >= FLOOD_BYTES and guidance_is_on()
    return False
