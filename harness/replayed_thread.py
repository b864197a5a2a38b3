"""A thread as hooks see it under replay: its ids, its payloads and its rollout file."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from ..generator.events import PINNED_VERSION, Version
from .payloads import Payload, encode_payload, rollout_templates
from .placeholders import fill_placeholders
from .sandbox import Sandbox


def new_id() -> str:
    """A version 7 UUID, as Codex makes them."""
    random = int.from_bytes(os.urandom(10))
    return str(
        UUID(int=(time.time_ns() // 10**6) << 80 | 7 << 76 | random >> 68 << 64 | 2 << 62 | random % 2**62)
    )


def new_call_id(code_mode: bool = False) -> str:
    return f"exec-{uuid4()}" if code_mode else f"call_{uuid4().hex[:24]}"


class ReplayedThread:
    """`parent` makes it a subagent, and `origin` a fork."""

    def __init__(
        self,
        sandbox: Sandbox,
        version: Version,
        ephemeral: bool = False,
        parent: "ReplayedThread | None" = None,
        origin: "ReplayedThread | None" = None,
    ) -> None:
        self.id = new_id()
        self.turn_id = new_id()
        self.session_id: str = parent.session_id if parent else self.id
        self.parent = parent
        self.rollout: Path | None = None
        self._sandbox = sandbox
        self._version = version
        self._records = 0
        if not ephemeral:
            name = time.strftime(f"sessions/%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{self.id}.jsonl")
            self.rollout = sandbox.codex_home_for_codex / name
            self._write_header(origin)

    def fill(self, template: Payload, call_id: str | None = None) -> Payload:
        """The payload that Codex would send in this thread."""
        is_parents = self.parent and template.get("hook_event_name") == "SubagentStop"
        transcript = self.parent.rollout if self.parent and is_parents else self.rollout
        values = self._values() | {
            "transcript_path": str(transcript),
            "agent_transcript_path": str(self.rollout),
            "tool_use_id": call_id or new_call_id(),
            "parent_tool_use_id": new_call_id(),
            "request_id": new_id(),
            "response_id": "resp_1",
        }
        payload: Payload = fill_placeholders(template, values)
        if not self.rollout:
            payload |= {key: None for key in payload if key.endswith("transcript_path")}
        if self.parent:
            payload.setdefault("agent_id", self.id)
            payload.setdefault("agent_type", "default")
        return payload

    def log_item(self, kind: str, **fields: Any) -> None:
        """Append Codex's record of a finished item, such as a command with its exit code."""
        record = self._record(kind, new_id())
        record["payload"] |= {"thread_id": self.id, "turn_id": self.turn_id}
        record["payload"]["item"] |= fields
        self._append(record)

    def log_message(self, role: str, text: str) -> None:
        record = self._record("message", new_id())
        part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        record["payload"] |= {"role": role, "content": [part]}
        self._append(record)
        if role == "assistant":
            self.log_item("AgentMessage", content=[{"type": "Text", "text": text}])
        else:
            self.log_item("UserMessage", content=[{"type": "text", "text": text, "text_elements": []}])

    def _values(self) -> dict[str, str]:
        return {
            "session_id": self.session_id,
            "agent_id": self.id,
            "turn_id": self.turn_id,
            "cwd": str(self._sandbox.cwd),
            "workspace_cwd": str(self._sandbox.cwd),
            "project": str(self._sandbox.project),
            "home": str(self._sandbox.home),
            "codex_home": str(self._sandbox.codex_home),
            "uuid": new_id(),
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        }

    def _record(self, kind: str, other_id: str) -> dict[str, Any]:
        values = self._values() | {"session_id": self.id, "uuid": other_id, "tool_use_id": new_call_id()}
        record: dict[str, Any] = fill_placeholders(rollout_templates(self._version)[kind], values)
        return record

    def _write_header(self, origin: "ReplayedThread | None") -> None:
        relative = self.parent or origin
        kind = "subagent" if self.parent else "fork" if origin else "thread"
        header = self._record(kind, relative.id if relative else new_id())
        header["payload"]["session_id"] = self.session_id
        if origin and origin.rollout:
            header["payload"]["forked_from_ordinal_exclusive"] = self._records = origin._records
            header["payload"]["history_base"] |= {
                "end_ordinal_exclusive": origin._records,
                "end_byte_offset": origin.rollout.stat().st_size,
            }
        self._append(header)

    def _append(self, record: dict[str, Any]) -> None:
        if self.rollout:
            self.rollout.parent.mkdir(parents=True, exist_ok=True)
            with self.rollout.open("ab") as file:
                file.write(encode_payload(record | {"ordinal": self._records}) + b"\n")
            self._records += 1


def fill_payload(template: Payload, sandbox: Sandbox, version: Version = PINNED_VERSION) -> Payload:
    """`template` filled in for a new thread of the right kind, whose rollout has one exchange in it."""
    ephemeral = template.get("transcript_path", "") is None
    thread = ReplayedThread(sandbox, version, ephemeral)
    if "agent_id" in template:
        thread = ReplayedThread(sandbox, version, ephemeral, parent=thread)
    if template.get("source") not in ("startup", "clear"):
        thread.log_message("user", "Add a notes file and run the tests.")
        thread.log_message(
            "assistant", template.get("last_assistant_message") or "I will start with the file."
        )
    return thread.fill(template)
