"""The five hooks that record a thread. None of them blocks, denies or rewrites anything."""

from ..replies import Payload, Reply, context_reply
from ..rollout_calls import Call, find_recent_call
from .excerpts import clip_middle
from .guidance import TIP, deserves_tip
from .recording import Recording, rollout_of
from .secrets import mask_secrets

MAX_MESSAGE_LENGTH = 1024 * 1024


def user_prompt_submit(payload: Payload) -> None:
    # This is needed under the lock. Loading it first keeps other hooks from waiting for that.
    from . import statements  # noqa: F401

    if rollout := rollout_of(payload):
        prompt = _message(payload, "prompt")
        with Recording(rollout) as recording:
            if prompt:
                recording.journal.add("prompt", text=prompt)


def pre_tool_use(payload: Payload) -> None:
    from .calls import call_of_payload, record_start

    if not _is_inner_call(payload) and (rollout := rollout_of(payload)):
        call = call_of_payload(payload)
        try:
            with Recording(rollout) as recording:
                record_start(recording.journal, call, rollout.project)
        except OSError as error:
            _raise_unless_disk_trouble(error)


def post_tool_use(payload: Payload) -> Reply | None:
    from .calls import call_of_payload

    if _is_inner_call(payload) or not (rollout := rollout_of(payload)):
        return None
    try:
        with Recording(rollout) as recording:
            journal, call = recording.journal, call_of_payload(payload)
            if journal.digest.calls.get(call.id) != "ended":
                recording.end_call(find_recent_call(rollout.path, call.id) or _as_reported(call, payload))
            if journal.digest.tipped or not deserves_tip(payload):
                return None
            journal.add("tip")
    except OSError as error:
        _raise_unless_disk_trouble(error)
        return None
    return context_reply("PostToolUse", TIP)


def pre_compact(payload: Payload) -> None:
    if rollout := rollout_of(payload):
        with Recording(rollout) as recording:
            recording.end_turn()
            recording.journal.add("compaction", text="The context was compacted.")


def stop(payload: Payload) -> None:
    from .retention import sweep

    if rollout := rollout_of(payload):
        conclusion = _message(payload, "last_assistant_message")
        with Recording(rollout) as recording:
            recording.end_turn()
            if conclusion:
                recording.journal.add("conclusion", text=conclusion)
        sweep()


def _raise_unless_disk_trouble(error: OSError) -> None:
    """The prompt hook reports a full or read-only disk, and once a turn is enough."""
    import errno

    if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES):
        raise error


def _message(payload: Payload, field: str) -> str:
    text = payload.get(field) or ""
    if not isinstance(text, str):
        raise ValueError(f"the payload's {field} is not text")
    return clip_middle(mask_secrets(clip_middle(text.strip(), 2 * MAX_MESSAGE_LENGTH)), MAX_MESSAGE_LENGTH)


def _is_inner_call(payload: Payload) -> bool:
    """Newer Codex reports a patch inside a shell call twice. The rollout knows only the outer id."""
    return payload.get("tool_name") == "apply_patch" and bool(payload.get("parent_tool_use_id"))


def _as_reported(call: Call, payload: Payload) -> Call:
    """What the payload alone proves. For a shell command that is nothing."""
    match call.kind, payload.get("tool_response"):
        case "patch", str(response) if response.startswith("Exit code: 0\n"):
            call.outcome = "ok"
        case "tool", {"isError": True}:
            call.outcome = "failed"
        case "tool", {"content": list()}:
            call.outcome = "ok"
        case "command", str(response):
            call.output = response
    return call
