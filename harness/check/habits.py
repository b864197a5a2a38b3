"""Faults that no single reply shows: Stop loops, stray children and slowness."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..isolation.strays import command_lines, find_strays, lasting_strays
from .probes import Probe
from .sightings import Sighting, sighting
from .stage import Outcome, Stage
from .survey import PLAIN, Survey, one_of_each
from .symptoms import Symptom, excerpt

# A hook that tosses a coin blocks this often in a row once in 30 million times.
STOP_ROUNDS = 25
# A hook that writes files may be counting its rounds, so it gets more of them to give up, if it is quick.
COUNTED_STOP_ROUNDS = 110
STOP_SECONDS = 60
# Long enough for a sound or a notification in the background.
CHILD_GRACE_SECONDS = 3
BUDGET_TRIES = 4


def endless_stop(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    if survey.handler.event not in ("Stop", "SubagentStop") or survey.handler.is_async:
        return
    blocked = [outcome.probe for outcome in survey.finished if outcome.verdict.status == "blocked"]
    # The hook may wait for what the turn's other hooks leave behind, so the first payload is always tried.
    for probe in dict.fromkeys(
        [*(outcome.probe for outcome in survey.finished[:1]), *blocked[:1], *blocked[-1:]]
    ):
        outcome, _ = stage.trial(survey.handler, probe, PLAIN)
        if outcome.verdict.status == "blocked" and (last := _keeps_blocking(stage, outcome)):
            message = (
                "the hook blocks again and again although stop_hook_active is true, and Codex sets no limit"
            )
            fix = "Exit with 0 when stop_hook_active is true, or count the rounds and give up."
            symptom = Symptom("endless-stop", "", message, fix, excerpt(last.verdict.entries[-1].text, 2))
            yield sighting(stage, last, symptom, "--repeat", "3")
            return


def _keeps_blocking(stage: Stage, outcome: Outcome) -> Outcome | None:
    again = outcome.probe.changed({"stop_hook_active": True})
    sources = stage.workspace.blueprint.sources[outcome.handler].values()
    reads_flag = any("stop_hook_active" in text for text in sources)
    deadline, writes = time.monotonic() + STOP_SECONDS, False
    for done in range(1, COUNTED_STOP_ROUNDS):
        (outcome,), activity = stage.play(outcome.handler, [again])
        if outcome.verdict.status != "blocked":
            return None
        writes, is_late = writes or bool(activity.written), time.monotonic() > deadline
        if done >= STOP_ROUNDS and (is_late or not writes):
            break
        # With neither the flag nor a count, nothing in the hook bounds the loop.
        if done > 1 and is_late and not (writes or reads_flag):
            break
    return outcome


def stray_children(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    if not survey.left_children:
        return
    outcomes: Sequence[Outcome] = survey.finished
    while len(outcomes) > 1:
        half = outcomes[:1] if len(outcomes) == len(survey.finished) else outcomes[: len(outcomes) // 2]
        outcomes = half if _starts_children(stage, half) else outcomes[len(half) :]
    if outcomes and (commands := _starts_children(stage, outcomes, CHILD_GRACE_SECONDS)):
        outcome, running = outcomes[0], find_strays(stage.workspace.scratch)
        stage.play(survey.handler, [outcome.probe])
        message = f"a child outlives the hook by more than {CHILD_GRACE_SECONDS} s, and Codex never ends it"
        symptom = Symptom(
            "child-left-running",
            "",
            message,
            "Wait for the child, or make it end by itself.",
            excerpt("\n".join(commands)),
        )
        # A hook that finds its child again on the next run is keeping one service alive on purpose.
        is_service = not find_strays(stage.workspace.scratch, running)
        yield sighting(stage, outcome, replace(symptom, severity="note") if is_service else symptom)


def _starts_children(stage: Stage, outcomes: Sequence[Outcome], grace: float = 0) -> list[str]:
    stage.begin(PLAIN)
    stage.lead_up_to(outcomes[0].probe)
    scratch = stage.workspace.scratch
    known = find_strays(scratch)
    stage.play(outcomes[0].handler, [outcome.probe for outcome in outcomes])
    return command_lines(lasting_strays(scratch, known, grace))


def missed_budget(stage: Stage, survey: Survey, budget_ms: float) -> Iterator[Sighting]:
    """Timed alone and on the user's own PATH. The best of several runs counts, so a busy machine does not."""
    if survey.handler.is_async:
        return
    finished = survey.finished
    slowest = sorted(finished, key=lambda outcome: -outcome.output.duration_ms)[:3]
    for probe in dict.fromkeys(outcome.probe for outcome in (*slowest, *one_of_each(finished))):
        if outcome := _best_over_budget(stage, survey, probe, budget_ms):
            took = outcome.output.duration_ms
            message = f"the hook takes {took:.0f} ms on {probe.name}, over the budget of {budget_ms:g} ms"
            fix = 'Import and start less, or set "async": true if Codex need not wait for it.'
            yield sighting(stage, outcome, Symptom("over-budget", "", message, fix))
            return


def _best_over_budget(stage: Stage, survey: Survey, probe: Probe, budget_ms: float) -> Outcome | None:
    runs = []
    outputs = [outcome.output for outcome in survey.outcomes if outcome.probe == probe]
    for _ in range(BUDGET_TRIES):
        stage.begin(PLAIN)
        stage.lead_up_to(probe)
        runs.append(stage.time(survey.handler, probe))
        outputs.append(runs[-1].output)
        if outputs[-1].duration_ms <= budget_ms:
            return None
        # Only a near miss is worth more of a slow hook's time.
        if survey.is_slow and min(each.duration_ms for each in outputs) > 2 * budget_ms:
            break
    return min(runs, key=lambda outcome: outcome.output.duration_ms)
