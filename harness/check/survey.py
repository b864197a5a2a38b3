"""Play every payload to a handler in the plain layout, then make sure of what looked wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...generator.handlers import Handler
from ..isolation.strays import end_strays, find_strays
from ..isolation.watch import Activity
from .failures import diagnose
from .provocations import awkward_variant, everyday_probes, provoking_probes
from .sightings import Sighting, sighting
from .stage import Outcome, Stage
from .symptoms import Symptom

PLAIN = "plain"
# A hook that takes longer, such as one that runs the tests, gets only a few payloads.
SLOW_MS = 1500
FEW = 4
# How often a fault that needs earlier calls is given the chance to show.
_REPEATS = {"rejected-reply": 12, "misread-reply": 12, "oversized-context": 12, "hook-crashes": 3}
# With these, the hook's own code never ran, so other payloads can show nothing new.
NEVER_STARTS = ("missing-script", "missing-program", "not-executable", "unset-variable")
_UNFINISHED = (*NEVER_STARTS, "hook-crashes", "not-checked")
_STUCK = ("hook-hangs", "hook-times-out")


@dataclass
class Survey:
    """How one handler behaved in the plain layout, with many runs at once and state left between them."""

    handler: Handler
    outcomes: list[Outcome] = field(default_factory=list)
    suspicions: list[tuple[Outcome, Symptom]] = field(default_factory=list)
    # What the first payload alone touched, and what all the everyday ones did.
    first_activity: Activity = field(default_factory=Activity)
    activity: Activity = field(default_factory=Activity)
    left_children: bool = False
    is_slow: bool = False

    @property
    def finished(self) -> list[Outcome]:
        """The runs that are worth repeating elsewhere."""
        broken = {outcome.probe for outcome, symptom in self.suspicions if symptom.rule in _UNFINISHED}
        return [
            outcome
            for outcome in self.outcomes
            if outcome.probe not in broken
            and not (outcome.holders or outcome.fails_closed)
            and (outcome.output.exit_code == 0 or outcome.verdict.status == "blocked")
        ]


def one_of_each(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """The first run of each way in which the hook behaved."""
    firsts: dict[object, Outcome] = {}
    for outcome in outcomes:
        firsts.setdefault((outcome.shape, bool(outcome.output.stdout.strip())), outcome)
    return list(firsts.values())


def survey_handler(stage: Stage, handler: Handler) -> Survey:
    workspace, survey = stage.workspace, Survey(handler)
    version = workspace.blueprint.target.version
    everyday = everyday_probes(handler, version)
    if not everyday:
        return survey
    survey.first_activity = survey.activity = _note(survey, stage, *stage.play(handler, everyday[:1]))
    first = survey.outcomes[0]
    if first.output.timed_out or first.holders:
        stage.absent.add(handler)
        return survey
    if not survey.finished and any(symptom.rule in NEVER_STARTS for _, symptom in survey.suspicions):
        return survey
    survey.is_slow = first.output.duration_ms > SLOW_MS and _is_always_slow(survey, stage)
    sources = workspace.blueprint.sources[handler]
    provoking = provoking_probes(everyday, sources, defused=not workspace.isolation.read_only)
    if survey.is_slow:
        everyday, provoking = everyday[:FEW], provoking[:FEW]
    survey.activity |= _note(survey, stage, *stage.play(handler, everyday[1:]))
    if not any(outcome.output.timed_out for outcome in survey.outcomes):
        _note(survey, stage, *stage.play(handler, provoking))
        spoken = one_of_each(outcome for outcome in survey.outcomes if not outcome.is_silent)
        awkward = [awkward_variant(outcome.probe, version) for outcome in spoken]
        _note(survey, stage, *stage.play(handler, [probe for probe in awkward if probe]))
    survey.left_children = bool(find_strays(workspace.scratch))
    end_strays(workspace.scratch)
    return survey


def _is_always_slow(survey: Survey, stage: Stage) -> bool:
    # A first run may have had to warm a cache, or met a busy machine.
    first = survey.outcomes[0]
    if first.output.duration_ms > 3 * SLOW_MS:
        return True
    return stage.play(survey.handler, [first.probe])[0][0].output.duration_ms > SLOW_MS


def _note(survey: Survey, stage: Stage, outcomes: list[Outcome], activity: Activity) -> Activity:
    survey.outcomes += outcomes
    survey.suspicions += [(outcome, symptom) for outcome in outcomes for symptom in diagnose(outcome, stage)]
    return activity


def confirmed_faults(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    """Those suspicions that show again alone and from a clean start, and so on the user's command line."""
    by_cause: dict[tuple[str, str], list[tuple[Outcome, Symptom]]] = {}
    for outcome, symptom in sorted(survey.suspicions, key=lambda pair: pair[1].severity != "warning"):
        by_cause.setdefault((symptom.rule, symptom.cause), []).append((outcome, symptom))
    for suspicions in by_cause.values():
        outcome, symptom = suspicions[0]
        if (
            symptom.rule in _STUCK
            and outcome.output.duration_ms > 3 * SLOW_MS
            and outcome is survey.outcomes[0]
        ):
            # It ran alone already, and another wait would be long.
            yield sighting(stage, outcome, symptom)
            continue
        repeats = 1 if survey.is_slow else _REPEATS.get(symptom.rule, 1)
        tries = [(outcome, repeats), *((other, 1) for other, _ in suspicions[1:3])]
        yield from next(filter(None, (_confirm(stage, *each) for each in tries)), [])
    slow = [outcome for outcome in survey.outcomes if outcome.output.duration_ms > SLOW_MS]
    if slow and not (survey.suspicions or survey.is_slow):
        # Only a run that is alone can tell a slow hook from a child that holds its output.
        yield from _confirm(stage, max(slow, key=lambda outcome: outcome.output.duration_ms), repeats=1)


def _confirm(stage: Stage, suspect: Outcome, repeats: int) -> list[Sighting]:
    outcome, _ = stage.trial(suspect.handler, suspect.probe, PLAIN)
    for count in range(1, repeats + 1):
        if symptoms := diagnose(outcome, stage):
            options = ["--repeat", str(count)] if count > 1 else []
            return [sighting(stage, outcome, symptom, *options) for symptom in symptoms]
        if count < repeats:
            stage.lead_up_to(suspect.probe, again=True)
            outcome = stage.play(suspect.handler, [suspect.probe])[0][0]
    return []
