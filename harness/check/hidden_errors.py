"""Errors that one ordinary run does not show: those that a hook hides, and those of overlapping calls."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .failures import diagnose, swallowed_error
from .sightings import Sighting, sighting
from .stage import Outcome, Stage
from .survey import PLAIN, Survey
from .symptoms import Symptom, excerpt
from .withholding import withheld

OVERLAPPING_CALLS = 6
OVERLAP_ROUNDS = 3

# The exit code is 0 whatever happens, so Codex reads nothing of what is thrown away here.
_MUTED = re.compile(r"\s2>\s*/dev/null(?=\s*(\|\||;)\s*(true|:|exit 0)\s*$)")
_SLIP = re.compile(r"\b(Key|Type|Attribute|Name|Reference)Error\b|Cannot read propert|is not defined")
_LOCKED = re.compile(r"^.*(?:database (?:table )?is locked|SQLITE_BUSY).*", re.MULTILINE)


def muted_crashes(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    """A crash behind `2>/dev/null || true`."""
    handler = survey.handler
    loud = replace(handler, command=_MUTED.sub("", handler.command))
    probes = [outcome.probe for outcome in survey.finished if outcome.is_silent]
    if loud == handler or not probes:
        return

    def crashes(outcome: Outcome) -> list[Symptom]:
        symptoms = diagnose(replace(outcome, handler=handler), stage)
        # Without a place the script is missing, which is what such a command allows for.
        return [symptom for symptom in symptoms if symptom.rule == "swallowed-error" and symptom.cause]

    stage.begin(PLAIN)
    stage.lead_up_to(probes[0])
    for suspect in list(filter(crashes, stage.play(loud, probes)[0]))[:3]:
        outcome, _ = stage.trial(loud, suspect.probe, PLAIN)
        if symptoms := crashes(outcome):
            yield sighting(stage, replace(outcome, handler=handler), symptoms[0])
            return


def logs_a_slip(outcome: Outcome) -> bool:
    stderr = outcome.output.stderr.strip()
    # Longer output is a tool's report that the hook passes on.
    return outcome.is_silent and "\n" not in stderr and bool(_SLIP.search(stderr))


def caught_everywhere(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    """A hook whose catch-all logs a slip in its code on every payload. On a few, that may be meant."""
    if survey.outcomes and not survey.suspicions and all(map(logs_a_slip, survey.outcomes)):
        outcome, _ = stage.trial(survey.handler, survey.outcomes[0].probe, PLAIN)
        if logs_a_slip(outcome) and not (outcome.probe.invented or withheld(outcome, stage)):
            yield sighting(stage, outcome, swallowed_error(outcome, ""))


def locked_out(outcome: Outcome) -> Symptom | None:
    if not (lines := _LOCKED.findall(outcome.output.stderr[-4000:])):
        return None
    message = "when calls overlap, as parallel tools and sessions do, the hook finds its database locked"
    fix = "Set a busy timeout of a few seconds, and start each write with BEGIN IMMEDIATE."
    return Symptom("database-locked", "", message, fix, excerpt(lines[-1]))


def contention(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    """The survey's runs overlap. A lock that they met counts if calls that overlap meet it every time."""
    suspect = next(filter(locked_out, survey.outcomes), None)
    if not suspect or locked_out(stage.trial(survey.handler, suspect.probe, PLAIN)[0]):
        return
    for _ in range(OVERLAP_ROUNDS):
        stage.begin(PLAIN)
        stage.lead_up_to(suspect.probe)
        outcomes = stage.play_at_once([survey.handler], suspect.probe, OVERLAPPING_CALLS)
        if not (symptom := next(filter(None, map(locked_out, outcomes)), None)):
            return
    assert symptom
    yield sighting(stage, suspect, symptom, "--repeat", str(OVERLAPPING_CALLS), "--at-once")
