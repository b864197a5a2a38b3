"""What is worth remembering of a journal, in a size that does not grow with it."""

import json

from ..replies import Payload

Event = Payload

MAX_CALLS = 64
MAX_FAILURES = 30
MAX_FILES = 48
MAX_COMMITS = 3
MAX_CONCLUSION_LENGTH = 1500


class Digest:
    """Every attribute is plain JSON. Dicts run from the oldest entry to the newest."""

    # Raise this when folding changes, and stored digests are rebuilt from their journals.
    VERSION = 2

    def __init__(self) -> None:
        # The journal's identity, and how many of its bytes are folded in.
        self.journal = ""
        self.size = 0
        # The rollout file that is being followed, and how far it has been read.
        self.rollout = ""
        self.rollout_offset = 0
        # The journal began after the thread did, so its first prompt is not the opening task.
        self.began_late = False
        self.tipped = False
        # Call id -> its start event until its outcome is known, then "ended".
        self.calls: dict[str, Event | str] = {}
        self.failures: dict[str, Event] = {}
        self.files: dict[str, str] = {}
        self.commits: list[str] = []
        self.conclusion = ""
        # The steps that the assistant's latest plan leaves to do.
        self.plan: list[str] = []
        self._prompts: Event | str = {}

    @property
    def prompts(self) -> Event:
        """Kept by statements.py. It is most of a digest and few hooks need it, so it is parsed on demand."""
        if isinstance(self._prompts, str):
            self._prompts = dict(json.loads(self._prompts))
        return self._prompts

    def stored(self) -> Event:
        prompts = (
            self._prompts if isinstance(self._prompts, str) else json.dumps(self._prompts, ensure_ascii=False)
        )
        return vars(self) | {"_prompts": prompts}

    def fold(self, event: Event) -> None:
        self.rollout_offset = max(self.rollout_offset, event["at"])
        match event["kind"]:
            case "rollout":
                self.rollout, self.rollout_offset = event["file"], event["at"]
                self.began_late |= event["late"]
                self.calls = {}
            case "prompt":
                # Most hooks see no prompt, and need not load the word lists.
                from .statements import fold_prompt

                fold_prompt(self.prompts, event["text"])
            case "conclusion":
                self.conclusion = event["text"][:MAX_CONCLUSION_LENGTH]
            case "start":
                _put(self.calls, event["id"], event, MAX_CALLS)
            case "command" | "patch" | "tool":
                self._fold_call(event)
            case "commit":
                self.commits = [*self.commits, event["label"]][-MAX_COMMITS:]
            case "tip" | "compaction":
                self.tipped = event["kind"] == "tip"

    def fold_stored(self, event: Event | None) -> None:
        """One damaged line must not cost the thread all the others."""
        try:
            self.fold(event or {})
        except (LookupError, TypeError, AttributeError):
            return

    def running_calls(self) -> list[Event]:
        return [call for call in self.calls.values() if isinstance(call, dict) and "reported" not in call]

    def _fold_call(self, event: Event) -> None:
        outcome = event["outcome"]
        start = self.calls.get(event["id"])
        if outcome != "unknown":
            _put(self.calls, event["id"], "ended", MAX_CALLS)
        elif isinstance(start, dict):
            self.calls[event["id"]] = {**start, "reported": True}
        self.plan = event.get("plan", self.plan)
        for path, action in event.get("files", {}).items():
            self._fold_change(path, action)
        if outcome == "ok":
            self.failures.pop(event["key"], None)
        elif "failure" in event:
            if len(self.failures) >= MAX_FAILURES and event["key"] not in self.failures:
                del self.failures[max(self.failures, key=lambda key: self.failures[key]["minor"])]
            _put(self.failures, event["key"], event["failure"], MAX_FAILURES)

    def _fold_change(self, path: str, action: str) -> None:
        still_new = action == "updated" and self.files.get(path) == "added"
        _put(self.files, path, "added" if still_new else action, MAX_FILES)
        # A patch is never sent twice alike, so any later change to its file settles it.
        self.failures = {key: entry for key, entry in self.failures.items() if path not in entry["paths"]}


def _put(entries: Payload, key: str, value: object, limit: int) -> None:
    entries.pop(key, None)
    entries[key] = value
    if len(entries) > limit:
        del entries[next(iter(entries))]
