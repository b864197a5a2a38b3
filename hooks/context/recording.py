"""Open the journal of the thread that a payload comes from, caught up with its rollout."""

import os

from ..replies import Payload
from ..rollout_calls import Call, calls_since
from ..rollouts import Rollout, verify_rollout
from .data import PURGED_FILE, thread_folder
from .journal import Journal
from .locks import FolderLock


def rollout_of(payload: Payload) -> Rollout | None:
    """None for an ephemeral thread, of which nothing may be kept."""
    path = payload.get("transcript_path")
    if path is None:
        return None
    # In a subagent, session_id is the root thread's.
    return verify_rollout(str(path), payload.get("agent_id") or payload.get("session_id"))


class Recording:
    """A context manager that holds the thread's lock, and saves the journal on the way out."""

    def __init__(self, rollout: Rollout, resumed: bool = False) -> None:
        self.rollout = rollout
        self.resumed = resumed
        self.folder = thread_folder(rollout)
        self.lock = FolderLock(self.folder)

    def __enter__(self) -> "Recording":
        self.lock.__enter__()
        try:
            self.purged = os.path.exists(os.path.join(self.folder, PURGED_FILE))
            self.journal = Journal(self.folder)
            if self.journal.digest.rollout != self.rollout.file_id:
                self._follow_new_file()
            self._catch_up()
        except BaseException:
            self.lock.__exit__()
            raise
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if not error:
                self.journal.save()
        finally:
            self.lock.__exit__()

    def end_call(self, call: Call) -> None:
        from .outcomes import record_end

        known = self.journal.digest.calls.get(call.id)
        # After a purge, a call that the journal did not see start is one from before it.
        if known == "ended" or (self.purged and known is None):
            return
        if isinstance(known, dict) and call.kind == known["call"]:
            call.subject, call.changes = call.subject or known["subject"], call.changes or known["files"]
        if call.subject or call.kind == "patch":
            record_end(self.journal, call, self.rollout.project)

    def end_turn(self) -> None:
        """Note the calls that were interrupted or still run. Their outcome may yet arrive."""
        for start in self.journal.digest.running_calls():
            from .outcomes import record_unfinished

            record_unfinished(self.journal, start, self.rollout.project)

    def _follow_new_file(self) -> None:
        """Start at the file's end: what came before was purged, expired or never ours to record."""
        was_followed = bool(self.journal.digest.rollout)
        if was_followed or (self.rollout.forked_from and not self.purged):
            from .lineage import inherit

            inherit(self.journal, self.rollout)
        # Codex also resumes a thread that was reverted to its very start.
        has_past = (self.resumed and not was_followed) or self.purged or self.rollout.base is not None
        late = has_past and not self.journal.digest.prompts
        self.journal.add(
            "rollout", file=self.rollout.file_id, at=os.path.getsize(self.rollout.path), late=late
        )

    def _catch_up(self) -> None:
        digest = self.journal.digest
        calls, offset = calls_since(self.rollout.path, digest.rollout_offset)
        for call in calls:
            digest.rollout_offset = call.offset
            if not call.id:
                # A rejected patch ends its script, so it is the last one that started.
                patches = [start["id"] for start in digest.running_calls() if start["call"] == "patch"]
                call.id = patches[-1] if patches else ""
            if call.id:
                self.end_call(call)
        digest.rollout_offset = offset
