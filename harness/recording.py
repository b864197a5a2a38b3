"""Record the payloads that ship with hookrig from a real Codex: `python -m hookrig.harness.recording`."""

import base64
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..generator.events import EVENTS, Version, format_version
from .capture import capture_hooks, take_captured
from .codex_binary import codex_version, find_codex
from .errors import LostReport
from .payloads import PAYLOADS, ROLLOUT_FILE, payload_name, write_template
from .placeholders import payload_with_placeholders, record_with_placeholders
from .rig import Rig
from .sandbox import Sandbox, create_sandbox
from .scenario import McpCall, Patch

ADD = "*** Begin Patch\n*** Add File: notes.txt\n+first line\n*** End Patch\n"
UPDATE = "*** Begin Patch\n*** Update File: notes.txt\n@@\n-first line\n+second line\n*** End Patch\n"
ONE_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
ITEM_TYPES = ("UserMessage", "AgentMessage", "CommandExecution", "FileChange", "McpToolCall")
TOOL = ("PreToolUse", "PostToolUse")

# A variant's name, and the events whose payloads are kept from the steps just taken.
Keep = tuple[str, tuple[str, ...]]


def _direct_calls(rig: Rig) -> Iterator[Keep]:
    rig.prompt("Add a notes file and run the tests.")
    yield "", ("SessionStart", "UserPromptSubmit", "PreModelRequest")
    rig.shell("echo hello")
    yield "shell", TOOL
    rig.shell("echo 'test_total: expected 3, got 4' >&2; exit 1")
    yield "failing-shell", TOOL
    rig.shell("echo 'perché 你好'")
    yield "non-ascii-shell", TOOL
    rig.shell("true")
    yield "silent-shell", ("PostToolUse",)
    rig.patch(ADD)
    yield "patch", TOOL
    rig.patch(UPDATE)
    yield "update-patch", TOOL
    rig.shell(f"apply_patch <<'EOF'\n{ADD}EOF")
    yield "heredoc-patch", ("PreToolUse",)
    rig.mcp("docs-server", "search", {"query": "install", "limit": 3}, result="One page matches.")
    yield "mcp", TOOL
    rig.mcp(
        "docs-server", "status", result={"content": [{"type": "text", "text": "Offline."}], "isError": True}
    )
    yield "mcp-without-arguments", ("PreToolUse",)
    (rig.sandbox.cwd / "pixel.png").write_bytes(base64.b64decode(ONE_PIXEL))
    rig.tool("view_image", {"path": "pixel.png"})
    yield "view-image", TOOL
    rig.stop("The notes file is in place.")
    yield "", ("Stop", "PostModelRequest")


def _turns(rig: Rig) -> Iterator[Keep]:
    rig.prompt('Perché l\'attività è lenta? 请检查一下数据库 🐢\n"quoted", $HOME and a \\ backslash')
    yield "non-ascii", ("UserPromptSubmit",)
    rig.stop("")
    yield "without-message", ("Stop",)
    rig.prompt("Finish the work.")
    rig.stop("Again.")
    yield "", ()
    rig.stop("All done.")
    yield "continued", ("Stop",)
    rig.compact("auto")
    yield "auto", ("PreCompact", "PostCompact", "SessionStart")
    rig.compact("manual")
    yield "manual", ("PreCompact", "PostCompact")
    rig.interrupt()
    yield "", ("Interrupt",)


def _approvals(rig: Rig) -> Iterator[Keep]:
    rig.permission("npm install")
    yield "shell", ("PermissionRequest",)
    # No hook approves these, and the engine declines.
    rig.call(Patch(ADD.replace("notes.txt", "../outside.txt"), asks=True))
    yield "patch", ("PermissionRequest",)
    rig.call(McpCall("tracker", "close_ticket", {"id": 7}, {"content": []}, asks=True))
    yield "mcp", ("PermissionRequest",)


def _threads(rig: Rig) -> Iterator[Keep]:
    rig.prompt("Have a subagent count the tests.")
    yield "", ()
    rig.subagent("Count the tests.")
    yield "spawn-agent", TOOL
    yield "", ("SubagentStart",)
    yield "subagent", ("UserPromptSubmit",)
    rig.shell("echo 12")
    yield "subagent-shell", TOOL
    rig.stop("There are 12 tests.")
    yield "", ("SubagentStop",)
    with suppress(LostReport):
        rig.end()
    yield "", ("SessionEnd",)
    for source in ("resume", "fork", "clear"):
        rig.start(source)
        yield "", ("SessionStart",)
    rig.stop()
    yield "", ()
    rig.start(prompt="Answer this one question.", ephemeral=True)
    rig.shell("echo hello")
    rig.stop()
    yield "ephemeral", ("SessionStart", "UserPromptSubmit", *TOOL, "Stop")


def _code_mode(rig: Rig) -> Iterator[Keep]:
    rig.code_mode = True
    rig.shell("echo hello")
    yield "code-mode-shell", TOOL
    rig.patch(ADD)
    yield "code-mode-patch", TOOL
    rig.mcp("docs-server", "search", {"query": "install"}, result="One page matches.")
    yield "code-mode-mcp", TOOL
    rig.subagent("Count the tests.")
    yield "code-mode-spawn-agent", TOOL


def record_payloads(binary: Path, folder: Path) -> None:
    """Replace `folder` with one file for each payload variant, and the rollout records that replay needs."""
    version = codex_version(binary)
    templates: dict[str, Any] = {}
    records: dict[str, Any] = {}
    for script in (_direct_calls, _turns, _approvals, _threads, _code_mode):
        with tempfile.TemporaryDirectory(prefix="hookrig-", ignore_cleanup_errors=True) as root:
            sandbox = create_sandbox(Path(root))
            captured = sandbox.root / "captured"
            hooks = capture_hooks(captured, [name for name in EVENTS if EVENTS[name].since <= version])
            again = """grep -q '"Again."' && echo 'Go on.' >&2 && exit 2; exit 0"""
            hooks["Stop"].append({"hooks": [{"type": "command", "command": again}]})
            with Rig(sandbox, "codex", codex=binary).load({"hooks": hooks}) as rig:
                templates |= _kept_payloads(script(rig), captured, version)
            records = _rollout_records(sandbox) | records
    shutil.rmtree(folder, ignore_errors=True)
    for name, template in templates.items():
        write_template(folder / f"{name}.json", template)
    write_template(folder / ROLLOUT_FILE, dict(sorted(records.items())))


def _kept_payloads(keeps: Iterator[Keep], captured: Path, version: Version) -> dict[str, Any]:
    templates = {}
    payloads: list[dict[str, Any]] = []
    for variant, events in keeps:
        payloads = take_captured(captured) or payloads
        for event in (event for event in events if EVENTS[event].since <= version):
            payload = next(payload for payload in payloads if payload["hook_event_name"] == event)
            name = payload_name(payload, variant)
            templates[name] = payload_with_placeholders(payload, {})
        # Newer versions report a patch in a shell command a second time, as a patch.
        for inner in (payload for payload in payloads if "parent_tool_use_id" in payload):
            templates[payload_name(inner, "inner-patch")] = payload_with_placeholders(inner, {})
    return templates


def _rollout_records(sandbox: Sandbox) -> dict[str, Any]:
    """The first record of each kind that hooks are known to read."""
    records: dict[str, Any] = {}
    for path in sorted(sandbox.codex_home.glob("*sessions/**/rollout-*.jsonl"), key=lambda path: path.name):
        lines = [json.loads(line) for line in path.read_bytes().splitlines()]
        header = lines[0]["payload"]
        # Codex's instructions to the model are long, and not ours to ship.
        header["base_instructions"] = {"text": ""}
        ids = {"session_id": header["id"], "cwd": header["cwd"]}
        for line in lines:
            if (kind := _record_kind(line)) and kind not in records:
                records[kind] = record_with_placeholders(line, ids)
    return records


def _record_kind(line: dict[str, Any]) -> str | None:
    payload = line["payload"]
    if line["type"] == "session_meta":
        return (
            "subagent"
            if "parent_thread_id" in payload
            else "fork"
            if "forked_from_id" in payload
            else "thread"
        )
    if payload.get("type") == "item_completed" and payload["item"]["type"] in ITEM_TYPES:
        return str(payload["item"]["type"])
    if line["type"] == "response_item" and payload.get("role") == "assistant":
        return "message"
    return None


if __name__ == "__main__":
    codex = find_codex(sys.argv[1] if len(sys.argv) > 1 else None)
    target = PAYLOADS / format_version(codex_version(codex))
    record_payloads(codex, target)
    print(f"Recorded {len(list(target.glob('*.json'))) - 1} payloads in {target}")
