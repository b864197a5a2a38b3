"""A working thread, event by event: what Codex appends to the rollout, then the payload that it sends."""

import importlib
import json
import os
from unittest import mock

from sides import TURN, rollout_line

from hookrig.hooks.packs import PACKS

OUTPUT_LINE = "tests/test_ledger.py::test_balance_is_carried_forward PASSED\n"


def record_item(side, item):
    side.record(
        "event_msg", {"type": "item_completed", "thread_id": side.thread, "turn_id": TURN, "item": item}
    )


def prompt(side, number, size=1):
    text = f"Now fix the rounding in report{number}. Never change the public API. "
    text += "The totals are off by a cent whenever an invoice has a discount and two tax rates. " * size
    record_item(
        side, {"type": "UserMessage", "id": f"u{number}", "content": [{"type": "text", "text": text}]}
    )
    return "UserPromptSubmit", {"prompt": text}


def shell_call(number):
    command = f"pytest tests/test_report{number}.py"
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call{number}"}


def before_tool(side, number, size=1):
    call = shell_call(number)
    call["tool_input"]["command"] += " --deselect tests/test_ledger.py::test_slow" * (size - 1)
    arguments = json.dumps({"cmd": call["tool_input"]["command"]})
    item = {"type": "function_call", "name": "exec_command", "arguments": arguments}
    side.record("response_item", item | {"call_id": call["tool_use_id"]})
    return "PreToolUse", call


def after_tool(side, number, size=1, exit_code=1):
    call = shell_call(number)
    output = OUTPUT_LINE * 60 * size + ("1 failed\n" if exit_code else "all passed\n")
    item = {
        "type": "CommandExecution",
        "id": call["tool_use_id"],
        "command": ["/bin/bash", "-lc", call["tool_input"]["command"]],
        "cwd": side.project.as_uri(),
        "status": "failed" if exit_code else "completed",
        "aggregated_output": output,
        "exit_code": exit_code,
    }
    record_item(side, item)
    return "PostToolUse", call | {"tool_response": output}


def stop(side, number, size=1):
    text = (
        f"The cause was a float in ledger{number}. " + "Amounts are now decimals, rounded once. " * 10 * size
    )
    record_item(
        side, {"type": "AgentMessage", "id": f"a{number}", "content": [{"type": "Text", "text": text}]}
    )
    return "Stop", {"stop_hook_active": False, "last_assistant_message": text}


def script(side, events):
    """Turns of ten events: a prompt, eight commands of which one fails, and a conclusion."""
    for turn in range(100_000, 100_000 + events, 10):
        yield prompt(side, turn)
        for number in range(turn, turn + 8):
            yield before_tool(side, number)
            yield after_tool(side, number, exit_code=int(number == turn))
        yield stop(side, turn)


def play_to_peer(peer, events):
    for event, fields in script(peer, events):
        if event != "PreToolUse":
            peer.hook(event, **fields)


def play_to_ours(ours, events):
    """Call our hooks in this process, since 18,000 launches would take minutes."""
    functions = {}
    for hook in PACKS["context"].hooks:
        module, name = hook.function.split(":")
        functions[hook.event] = getattr(importlib.import_module(f"hookrig.hooks.{module}"), name)
    with mock.patch.dict(os.environ, ours.env, clear=True):
        for event, fields in script(ours, events):
            functions[event](ours.payload(event, **fields))


def pad_rollout(side, size):
    output = {"type": "function_call_output", "call_id": "old", "output": OUTPUT_LINE * 300}
    block = rollout_line("response_item", output).encode() * 50
    with side.rollout.open("ab") as rollout:
        for _ in range(size // len(block) + 1):
            rollout.write(block)
