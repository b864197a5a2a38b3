"""The SessionStart hook: guidance for a fresh thread, the brief for one with a past."""

from ..replies import Payload, Reply, context_reply
from .data import thread_path
from .digest import Digest
from .guidance import GUIDANCE, guidance_is_on
from .journal import Journal
from .recording import Recording, rollout_of
from .retention import sweep


def session_start(payload: Payload) -> Reply | None:
    # The ctx_ tools refuse an ephemeral thread, so it gets no guidance either.
    if not (rollout := rollout_of(payload)):
        return None
    source = payload.get("source")
    has_past = source in ("compact", "resume", "fork")
    try:
        with Recording(rollout, resumed=has_past) as recording:
            if source == "compact" and recording.journal.digest.tipped:
                recording.journal.add("compaction")
    except OSError as error:
        # What was recorded before the disk filled up can still be read.
        reply = _reply(Journal(thread_path(rollout.thread_id)).digest, has_past)
        return {**reply, "systemMessage": f"context-mode cannot record this thread: {error}"}
    if not has_past:
        sweep()
    return _reply(recording.journal.digest, has_past) or None


def _reply(digest: Digest, has_past: bool) -> Reply:
    text = GUIDANCE if guidance_is_on() else ""
    if has_past:
        from .brief import write_brief

        text = write_brief(digest) or text
    return context_reply("SessionStart", text) if text else {}
