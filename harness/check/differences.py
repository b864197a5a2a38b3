"""Tell whether a hook did less in one layout than in the plain one.

Hooks print paths, times and random ids, so only a loss counts: of a decision, words or files.
"""

import os
import re
from dataclasses import dataclass
from typing import NamedTuple

from ..isolation.watch import Activity
from ..normalise import normalise
from ..sandbox import Sandbox
from .failures import diagnose
from .stage import Outcome, Stage
from .symptoms import Symptom

# Words that belong to a layout's own paths and settings.
_LAYOUT_WORDS = {"home", "project", "codex", "codex_home", "sandbox", "temp", "tmp", "utf", "lang", "none"}
# Counts, hashes and encoded paths.
_NO_WORD = re.compile(r"\d|^[a-f]+$|[a-z]{25}")
_ERROR_TEXT = re.compile(
    r"No such file|not found|can't open|could not|cannot |Traceback|ENOENT|Errno", re.IGNORECASE
)
_SETTING_ERROR = re.compile(
    r"Unicode(De|En)codeError|CODEX_HOME(: unbound|: parameter|'$)|not a git repository", re.MULTILINE
)
# A hook that takes this many times as long has not just met a busy machine.
_HANG_FACTOR = 20
_DECISIONS = {"blocked": "blocks", "stopped": "stops the turn"}
_ENTRIES = {"context": "gives no context", "warning": "shows no message"}


class Loss(NamedTuple):
    # One of _KINDS.
    kind: str
    subject: str


# From the plainest evidence to the subtlest.
_KINDS = ("failure", "script", "decision", "entry", "error", "words", "writes", "scatter")


@dataclass(frozen=True)
class Behaviour:
    """One run, in terms that can be compared across layouts."""

    outcome: Outcome
    activity: Activity
    symptoms: list[Symptom]
    words: frozenset[str]
    # Where the hook started, as a prefix of the names in `activity`.
    folder: str
    # Whether the run itself shows that a path, a variable or an encoding went wrong.
    stumbled: bool

    @property
    def text(self) -> str:
        return "\n".join(text for kind, text in self.outcome.verdict.entries if kind != "error")


def observe(stage: Stage, outcome: Outcome, activity: Activity) -> Behaviour:
    sandbox = stage.workspace.sandbox
    text = "\n".join(text for kind, text in outcome.verdict.entries if kind != "error")
    plain = normalise(stage.workspace.redirects.undo(text), sandbox).lower()
    words = {word for word in re.findall(r"\w{3,}", plain) if not _NO_WORD.search(word)}
    folder = f"project/{sandbox.cwd.relative_to(sandbox.project).as_posix()}/"
    stumbled = _stumbled(outcome.output.stderr[-4000:], sandbox)
    return Behaviour(
        outcome, activity, diagnose(outcome, stage), frozenset(words - _LAYOUT_WORDS), folder, stumbled
    )


def _stumbled(stderr: str, sandbox: Sandbox) -> bool:
    errors = "\n".join(filter(_ERROR_TEXT.search, stderr.splitlines()))
    # Only a mangled path leads into the sandbox but into none of its folders.
    if _SETTING_ERROR.search(stderr) or "<sandbox>/" in normalise(errors, sandbox):
        return True
    names = re.findall(r"[\w./-]*\w[./][\w./-]*\w", errors.replace(f"{sandbox.cwd}{os.sep}", ""))
    return any(
        os.path.exists(sandbox.project / name) and not os.path.exists(sandbox.cwd / name) for name in names
    )


def shows_cause(plain: Behaviour, other: Behaviour) -> bool:
    """Whether the layout visibly trips the hook up, so that luck need not be ruled out."""
    before, after = plain.outcome.output, other.outcome.output
    hangs = after.timed_out and after.duration_ms > _HANG_FACTOR * before.duration_ms
    return hangs or (other.stumbled and not plain.stumbled)


def losses(plain: Behaviour, other: Behaviour, sources: dict[str, str], moved: bool) -> set[Loss]:
    """`moved` says that `other` started in another folder, which a sound hook may describe."""
    if any(symptom.rule == "not-checked" for symptom in (*plain.symptoms, *other.symptoms)):
        return set()
    known = {(symptom.rule, symptom.cause) for symptom in plain.symptoms}
    found = {
        Loss("failure", symptom.rule)
        for symptom in other.symptoms
        if (symptom.rule, symptom.cause) not in known
        and symptom.rule not in ("oversized-context", "ignored-output")
    }
    found |= _reply_losses(plain, other) | file_losses(plain.activity, other.activity, sources)
    source = "\n".join(sources.values())
    missed_a_file = any(key.rpartition("/")[2] in source for key in plain.activity.read - other.activity.read)
    if (missed_a_file or not moved) and not _is_cut_to_length(plain.text, other.text):
        found |= {Loss("words", word) for word in plain.words - other.words}
    if moved:
        misplaced = (
            key for key in other.activity.written - plain.activity.written if key.startswith(other.folder)
        )
        found |= {Loss("scatter", "") for _ in misplaced}
    return found


def _is_cut_to_length(first: str, second: str) -> bool:
    """Text of a fixed length loses its last words when a path in it grows."""
    gaps = (len(first) - len(second), len(first.encode()) - len(second.encode()))
    return len(first) > 40 and min(map(abs, gaps)) <= 1


def _reply_losses(plain: Behaviour, other: Behaviour) -> set[Loss]:
    before, after = plain.outcome.verdict, other.outcome.verdict
    found = set()
    if before.status != after.status and before.status in _DECISIONS:
        found.add(Loss("decision", f"no longer {_DECISIONS[before.status]}"))
    elif before.status != after.status and after.status in _DECISIONS:
        found.add(Loss("decision", f"{_DECISIONS[after.status]} where it otherwise does not"))
    if before.allowed > after.allowed or (before.updated_input is not None and after.updated_input is None):
        found.add(Loss("decision", "no longer approves or rewrites the call"))
    kinds = {entry.kind for entry in before.entries} - {entry.kind for entry in after.entries}
    found |= {Loss("entry", _ENTRIES[kind]) for kind in kinds if kind in _ENTRIES}
    if _ERROR_TEXT.search(other.text) and not _ERROR_TEXT.search(plain.text):
        found.add(Loss("error", ""))
    return found


def file_losses(plain: Activity, other: Activity, sources: dict[str, str]) -> set[Loss]:
    # A project's own files, such as package.json, may rightly matter in one folder only.
    own = {key for key in sources if key == next(filter(None, sources), "") or key.count("/") > 1}
    found = {Loss("script", key) for key in (plain.read - other.read) & own}
    if len(other.written) < len(plain.written):
        found.add(Loss("writes", "does not write the files that it otherwise writes"))
    if any(key.startswith("outside/") for key in other.written - plain.written):
        found.add(Loss("writes", "writes to a path that is cut short"))
    return found


def plainest(found: set[Loss]) -> Loss:
    return min(found, key=lambda loss: (_KINDS.index(loss.kind), loss.subject))
