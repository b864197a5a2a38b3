"""Read from a rollout how tool calls ended, which no hook payload says.

The format is internal to Codex, so a record of any other shape is passed over, and its call's
outcome stays unknown.
"""

import json
import os

from .mcp_names import mcp_tool_name
from .replies import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

# With more than this to catch up on, only the two ends are read: that is where recent calls are.
MAX_NEW_BYTES = 32 * 1024 * 1024
WINDOW_BYTES = 2 * 1024 * 1024
PATCH_REJECTED = "apply_patch verification failed: "
EXITED = "Process exited with code "
# A line with none of these is not worth parsing.
MARKERS = (
    *(b'"CommandExecution"', b'"FileChange"', b'"McpToolCall"'),
    *(b'"patch_apply_end"', b'"mcp_tool_call_end"', PATCH_REJECTED.encode(), EXITED.encode()),
)
OUTCOMES = {"completed": "ok", "failed": "failed", "declined": "declined"}


class Call:
    """`kind` is command, patch or tool. `outcome` is ok, failed, declined or unknown."""

    def __init__(self, call_id: str, kind: str, subject: str = "", outcome: str = "unknown") -> None:
        self.id = call_id
        self.kind = kind
        # The command line, or the tool's name and arguments. Empty where the record does not say.
        self.subject = subject
        self.outcome = outcome
        self.tool = ""
        self.arguments: object = None
        self.exit_code: int | None = None
        self.folder = ""
        self.output = ""
        # Codex saw that the command only reads, lists or searches files.
        self.only_looks = False
        # Path -> added, updated or deleted.
        self.changes: dict[str, str] = {}
        # Where the record ends in the rollout.
        self.offset = 0


def calls_since(path: str, offset: int) -> tuple[list[Call], int]:
    """The calls that ended after byte `offset`, and the offset to go on from."""
    size = os.path.getsize(path)
    ranges = [(min(offset, size), size)]
    if size - offset > MAX_NEW_BYTES:
        ranges = [(offset, offset + WINDOW_BYTES), (size - WINDOW_BYTES, size)]
    calls = []
    for start, end in ranges:
        offset = start
        for line in _whole_lines(path, start, end):
            offset += len(line)
            if call := parse_call(line):
                call.offset = offset
                calls.append(call)
    return calls, offset


def find_recent_call(path: str, call_id: str) -> Call | None:
    size = os.path.getsize(path)
    wanted = json.dumps(call_id).encode()
    for line in _whole_lines(path, max(0, size - WINDOW_BYTES), size):
        if wanted in line and (call := parse_call(line)) and call.id == call_id:
            return call
    return None


def parse_call(line: bytes) -> Call | None:
    if not any(marker in line for marker in MARKERS):
        return None
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    match record:
        case {"type": "event_msg", "payload": {"type": "item_completed", "item": {"id": str()} as item}}:
            return _completed_call(item)
        case {"payload": {"type": "function_call_output" | "custom_tool_call_output"} as payload}:
            call_id, output = str(payload.get("call_id")), payload.get("output")
            return _rejected_patch(call_id, output) or _exited_command(call_id, output)
        case {"type": "event_msg", "payload": {"call_id": str()} as payload}:
            return _completed_call(_legacy_item(payload))
    return None


def tool_call(call_id: str, name: str, arguments: object, outcome: str = "unknown") -> Call:
    subject = f"{name} {json.dumps(arguments or {}, ensure_ascii=False, sort_keys=True)}"
    call = Call(call_id, "tool", subject, outcome)
    call.tool, call.arguments = name, arguments
    return call


def _whole_lines(path: str, start: int, end: int) -> "Iterator[bytes]":
    with open(path, "rb", buffering=1 << 16) as file:
        file.seek(start)
        # Codex may be in the middle of writing the last one.
        while (line := file.readline(end - start)).endswith(b"\n"):
            start += len(line)
            yield line


def _completed_call(item: dict[str, object]) -> Call | None:
    call_id, outcome = str(item["id"]), OUTCOMES.get(str(item.get("status")), "unknown")
    match item:
        case {"type": "CommandExecution", "command": list(argv)}:
            return _command(Call(call_id, "command", _command_line(argv), outcome), item)
        case {"type": "FileChange", "changes": dict(changes)}:
            call = Call(call_id, "patch", outcome=outcome)
            call.output = _text(item.get("stderr"))
            call.changes = _changes(changes)
            return call
        case {"type": "McpToolCall", "server": str(server), "tool": str(tool)}:
            call = tool_call(call_id, mcp_tool_name(server, tool), item.get("arguments"), outcome)
            call.output = _text(item.get("error") or item.get("result"))
            return call
    return None


def _legacy_item(event: dict[str, object]) -> dict[str, object]:
    """A thread that began before Codex wrote items keeps its older records, which say the same."""
    item: dict[str, object] = {"id": event["call_id"]}
    match event:
        case {"type": "patch_apply_end"}:
            return event | item | {"type": "FileChange"}
        case {"type": "mcp_tool_call_end", "invocation": dict(invocation), "result": dict(result)}:
            answer = result.get("Ok")
            status = "completed" if isinstance(answer, dict) and not answer.get("isError") else "failed"
            item |= {"type": "McpToolCall", "status": status, "result": answer, "error": result.get("Err")}
            return invocation | item
    return item


def _exited_command(call_id: str, output: object) -> Call | None:
    """In such a thread, only the heading of the answer to the model has a command's exit code."""
    heading, _, body = _text(output).partition("\nOutput:\n")
    code = heading.partition(f"\n{EXITED}")[2].partition("\n")[0]
    if not (heading.startswith("Chunk ID: ") and code.isdecimal() and len(code) < 12):
        return None
    call = Call(call_id, "command", outcome="failed" if int(code) else "ok")
    call.exit_code, call.output = int(code), body
    return call


def _command(call: Call, item: dict[str, object]) -> Call:
    call.output = _text(item.get("aggregated_output"))
    call.folder = _path_of_url(_text(item.get("cwd")))
    match item:
        case {"exit_code": -1, "process_id": str()}:
            # It was still running when Codex closed, so -1 is not the command's own answer.
            call.outcome = "unknown"
        case {"exit_code": int(code)} if call.outcome != "declined":
            call.exit_code, call.outcome = code, "failed" if code else "ok"
    if isinstance(parts := item.get("parsed_cmd"), list) and parts:
        looking = ("read", "search", "list_files")
        call.only_looks = all(isinstance(part, dict) and part.get("type") in looking for part in parts)
    return call


def _command_line(argv: list[object]) -> str:
    match argv:
        case [_, *_, "-c" | "-lc" | "-Command" | "/c" | "/C", str(script)]:
            return script
    return " ".join(map(str, argv))


def _changes(changes: dict[str, object]) -> dict[str, str]:
    actions: dict[str, str] = {}
    for path, change in changes.items():
        match change:
            case {"move_path": str(target)}:
                actions |= {path: "deleted", target: "added"}
            case {"type": "add"}:
                actions[path] = "added"
            case {"type": "delete"}:
                actions[path] = "deleted"
            case _:
                actions[path] = "updated"
    return actions


def _rejected_patch(call_id: str, output: object) -> Call | None:
    """A patch that fails verification leaves no item, only Codex's answer to the model."""
    if isinstance(output, list) and output and _text(output[0]).startswith("Script failed"):
        # In code mode the answer goes to the script around the call, whose id is another.
        call_id, output = "", _text(output[-1]).removeprefix("Script error:\n")
    if not (isinstance(output, str) and output.startswith(PATCH_REJECTED)):
        return None
    call = Call(call_id, "patch", outcome="failed")
    call.output = output.removeprefix(PATCH_REJECTED)
    return call


def _text(value: object) -> str:
    match value:
        case str(text) | {"text": str(text)} | {"message": str(text)}:
            return text
        case {"content": list(parts)}:
            return "\n".join(map(_text, parts))
    return ""


def _path_of_url(url: str) -> str:
    """urllib would add 3 ms to every hook in a project with a space in its path."""
    if not url.startswith("file://"):
        return url
    first, *escapes = url.removeprefix("file://").split("%")
    try:
        path = first + b"".join(bytes.fromhex(part[:2]) + part[2:].encode() for part in escapes).decode()
    except ValueError:
        return ""
    if os.name == "nt":
        return path[1:] if path.startswith("/") else f"//{path}"
    return path
