"""Replay handlers in every layout, and report what works only in the plain one."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile

from ...generator.events import EVENTS
from ...generator.handlers import Handler
from ..isolation.watch import Activity
from ..rules import Severity
from ..sandbox import NO_REPOSITORY, WINDOWS, find_layout
from .comparison import Difference, Side, lasting_loss
from .differences import Behaviour, Loss, file_losses, losses, observe, plainest, shows_cause
from .failures import CODEX_HOME_FIX, UTF8_FIX
from .probes import Probe
from .sightings import Sighting, sighting
from .stage import Outcome, Stage
from .survey import FEW, PLAIN, SLOW_MS, Survey, one_of_each
from .symptoms import Symptom, excerpt

# A layout gets one payload for each kind of reply. Those that break most hooks also get one for each tool.
BUSIEST_LAYOUTS = ("spaces", "subfolder")
_HOME_LAYOUTS = ("symlink", "codex-home-elsewhere", "codex-home-unset")

_QUOTE = "Put every path in double quotes, in the scripts too, and do not take a file: URL for a path."
_CAUSES = {
    "spaces": ("unquoted-path", _QUOTE),
    "metacharacters": (
        "unquoted-path",
        "Pass paths as arguments; do not paste them into eval, sh -c or JSON.",
    ),
    "unicode": ("encoding", UTF8_FIX),
    "legacy-locale": ("encoding", UTF8_FIX),
    "subfolder": (
        "relative-path",
        'Start paths from "$(git rev-parse --show-toplevel)" or the script\'s folder.',
    ),
    "codex-home-unset": ("unset-variable", CODEX_HOME_FIX),
    "codex-home-elsewhere": ("layout-dependent", "Do not assume that CODEX_HOME lies in the home folder."),
    "symlink": ("layout-dependent", "Resolve links in both paths before comparing them."),
    NO_REPOSITORY: ("layout-dependent", "Start with `git rev-parse --git-dir >/dev/null 2>&1 || exit 0`."),
}


@dataclass
class LayoutCheck:
    stage: Stage
    thorough: bool
    # Every run so far, by layout. The plain layout's first is the survey's.
    _seen: dict[tuple[Handler, Probe, str], list[Behaviour]] = field(default_factory=dict)
    _reported: set[tuple[Handler, str]] = field(default_factory=set)
    _losses: set[object] = field(default_factory=set)

    def remember(self, survey: Survey) -> None:
        """Call this while the copy is still in the plain layout."""
        for outcome in survey.finished:
            self._note(outcome, PLAIN)

    def check(self, layout: str, surveys: list[Survey]) -> Iterator[Sighting]:
        self.stage.begin(layout)
        suspects = []
        for wave in self._waves([survey for survey in surveys if self._applies(survey, layout)]):
            pairs = [(survey.handler, probe) for survey in wave for probe in self._probes(survey, layout)]
            outcomes, activity = self.stage.play_pairs(pairs)
            for survey in wave:
                own = [outcome for outcome in outcomes if outcome.handler == survey.handler]
                suspects.append((survey, self._suspects(survey, layout, own, activity)))
        for survey, probes in suspects:
            trials = (self._confirm(survey.handler, probe, layout) for probe in probes)
            found = next(filter(None, trials), None)
            if not found or (_may_lack_state(found[2]) and self._follows_broken(survey, surveys, layout)):
                continue
            if _crashes_as_in_plain(survey, found[1]):
                continue
            symptom = self._symptom(layout, *found)
            if symptom.severity != "note":
                self._reported.add((survey.handler, symptom.rule))
            if self._is_new(survey.handler, layout, found[2]):
                yield sighting(self.stage, found[1].outcome, symptom, "--layout", layout)

    def _waves(self, surveys: list[Survey]) -> list[list[Survey]]:
        """Neighbours that can run at once: they share no script, and only the last may write files."""
        waves: list[list[Survey]] = []
        for survey in surveys:
            last = waves[-1] if waves else []
            scripts = self._sources(survey.handler).keys() - {""}
            if last and not any(
                each.activity.written or scripts & self._sources(each.handler).keys() for each in last
            ):
                last.append(survey)
            else:
                waves.append([survey])
        return waves

    def _follows_broken(self, survey: Survey, surveys: list[Survey], layout: str) -> bool:
        """Whether the hook of an earlier event keeps state and is broken here."""
        earlier = takewhile(lambda each: each.handler.event != survey.handler.event, surveys)
        return any(each.activity.written and self.is_broken(each.handler, layout) for each in earlier)

    def explain(self, handler: Handler, probe: Probe, layout: str) -> Symptom | None:
        found = self._confirm(handler, probe, layout)
        return self._symptom(layout, *found) if found else None

    def is_broken(self, handler: Handler, layout: str) -> bool:
        return (handler, _CAUSES[layout][0]) in self._reported

    def _is_new(self, handler: Handler, layout: str, loss: Loss) -> bool:
        """The same loss in two layouts of one family has one cause, such as a path that is mangled."""
        key = (handler, layout in _HOME_LAYOUTS, layout == "subfolder", layout == NO_REPOSITORY, loss)
        is_new = key not in self._losses
        self._losses.add(key)
        return is_new

    def _sources(self, handler: Handler) -> dict[str, str]:
        return self.stage.workspace.blueprint.sources[handler]

    def _applies(self, survey: Survey, layout: str) -> bool:
        # Codex itself pastes a plugin's root into the command, so no quoting could survive this layout.
        is_pasted = layout == "metacharacters" and re.search(
            r"\$\{(CLAUDE_)?PLUGIN_\w+\}", survey.handler.command
        )
        is_too_slow = survey.is_slow and layout not in BUSIEST_LAYOUTS and not self.thorough
        return bool(survey.finished) and not (
            is_pasted or is_too_slow or self.is_broken(survey.handler, layout)
        )

    def _probes(self, survey: Survey, layout: str) -> list[Probe]:
        finished = survey.finished
        if self.thorough:
            return [outcome.probe for outcome in finished]
        quick = [finished[0], *(each for each in finished[1:] if each.output.duration_ms < 4 * SLOW_MS)]
        chosen = [outcome.probe for outcome in one_of_each(quick)]
        if layout in BUSIEST_LAYOUTS and not survey.is_slow:
            subject = EVENTS[survey.handler.event].subject or ""
            firsts = {outcome.payload.get(subject): outcome.probe for outcome in reversed(quick)}
            chosen += firsts.values()
        elif layout in _HOME_LAYOUTS and "HOME" not in "".join(self._sources(survey.handler).values()):
            del chosen[1:]
        elif layout == "legacy-locale":
            chosen += [
                each.probe for each in one_of_each(each for each in quick if not _is_ascii(each.payload))
            ]
        return list(dict.fromkeys(chosen))

    def _suspects(
        self, survey: Survey, layout: str, outcomes: list[Outcome], activity: Activity
    ) -> list[Probe]:
        """The payloads on which the handler seems to differ from the plain layout."""
        handler, sources = survey.handler, self._sources(survey.handler)
        if not survey.activity.written:
            activity = Activity(activity.read)
        moved = bool(find_layout(layout).subfolder)
        suspects = []
        for outcome in outcomes:
            plain = self._seen[handler, outcome.probe, PLAIN][0]
            if found := _losses_in(layout, sources, plain, self._note(outcome, layout)):
                suspects.append((plainest(found).kind == "words", outcome.probe))
        expected = survey.activity if layout in BUSIEST_LAYOUTS else survey.first_activity
        chosen = [probe for _, probe in sorted(suspects, key=lambda pair: pair[0])][:2]
        if file_losses(expected, activity, sources) or (moved and activity.written - expected.written):
            by_tool = {outcome.payload.get("tool_name"): outcome.probe for outcome in reversed(outcomes)}
            chosen += [outcomes[0].probe, *list(by_tool.values())[-FEW:]]
        return list(dict.fromkeys(chosen))

    def _note(self, outcome: Outcome, layout: str) -> Behaviour:
        behaviour = observe(self.stage, outcome, Activity())
        self._seen.setdefault((outcome.handler, outcome.probe, layout), []).append(behaviour)
        return behaviour

    def _confirm(self, handler: Handler, probe: Probe, layout: str) -> Difference | None:
        """A loss that shows every time, when the hook runs alone from a clean start."""
        plain, other = (
            Side(partial(self._behaviour, handler, probe, each), self._seen.get((handler, probe, each), []))
            for each in (PLAIN, layout)
        )
        compare = partial(
            _losses_in, layout, self._sources(handler), moved=bool(find_layout(layout).subfolder)
        )
        found = lasting_loss(plain, other, compare, shows_cause)
        self._seen.setdefault((handler, probe, PLAIN), []).extend(plain.runs)
        return found

    def _behaviour(self, handler: Handler, probe: Probe, layout: str) -> Behaviour:
        return observe(self.stage, *self.stage.trial(handler, probe, layout))

    def _symptom(self, layout: str, plain: Behaviour, other: Behaviour, loss: Loss) -> Symptom:
        rule, fix = _CAUSES[layout]
        effect, detail = _effect(plain, other, loss)
        message = f"with {find_layout(layout).description}, {effect}"
        return Symptom(rule, loss.kind, message, fix, detail, self._severity(layout, loss))

    def _severity(self, layout: str, loss: Loss) -> Severity:
        if loss.kind == "scatter" or (layout == "metacharacters" and loss.subject == "rejected-reply"):
            # A file beside the work may be meant, and a double quote in a folder's name is very rare.
            return "note"
        handlers = self.stage.workspace.blueprint.target.handlers
        on_windows = WINDOWS or any(handler.command_windows for handler in handlers)
        # Hardly anyone meets such a locale except on Windows.
        return "note" if layout == "legacy-locale" and not on_windows else "warning"


def _losses_in(
    layout: str, sources: dict[str, str], plain: Behaviour, other: Behaviour, moved: bool = False
) -> set[Loss]:
    found = losses(plain, other, sources, moved)
    if layout != NO_REPOSITORY:
        return found
    # With no repository to work on, a sound hook may do less, and may log why.
    return {loss for loss in found if loss.kind == "failure" and loss.subject != "swallowed-error"}


def _is_ascii(payload: object) -> bool:
    return json.dumps(payload, ensure_ascii=False).isascii()


def _crashes_as_in_plain(survey: Survey, other: Behaviour) -> bool:
    """Whether another payload already breaks the same line in the same way, which is one cause."""

    def crashes(symptoms: Iterable[Symptom]) -> set[tuple[str, str]]:
        # The detail starts with the line and the kind of error.
        found = (each for each in symptoms if each.rule == "hook-crashes" and ":" in each.cause)
        return {(each.cause, each.detail.removeprefix(each.cause).split(":")[:2][-1]) for each in found}

    return bool(crashes(other.symptoms) & crashes(symptom for _, symptom in survey.suspicions))


def _may_lack_state(loss: Loss) -> bool:
    return loss.kind != "script" and loss.subject not in (
        "missing-script",
        "missing-program",
        "swallowed-error",
    )


def _effect(plain: Behaviour, other: Behaviour, loss: Loss) -> tuple[str, str]:
    """What goes wrong, and the evidence."""
    if loss.kind == "failure":
        symptom = next(symptom for symptom in other.symptoms if symptom.rule == loss.subject)
        return symptom.message, symptom.detail
    detail = excerpt(other.outcome.output.stderr, 2, from_end=True)
    if loss.kind == "script":
        return f"the hook reports no failure, but never opens {loss.subject.partition('/')[2]}", detail
    if loss.kind == "scatter":
        return "the hook writes its files there, and not where it does from the project's root", ""
    if loss.kind in ("words", "error"):
        pairs = zip(plain.text.splitlines(), [*other.text.splitlines(), ""], strict=False)
        lines = (pair for pair in pairs if loss.subject in pair[0].lower() and pair[0] != pair[1])
        before, after = next(lines, (plain.text, other.text))
        return "the hook says something else", f"plain: {excerpt(before, 1)}\nthere: {excerpt(after, 1)}"
    return f"the hook {loss.subject}", detail
