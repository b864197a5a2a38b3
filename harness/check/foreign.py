"""Hooks that were written for another agent, and quietly wait for fields and variables that never come."""

import re
from collections.abc import Iterator

from .differences import losses, observe
from .sightings import Sighting, sighting
from .stage import Stage
from .survey import PLAIN, Survey, one_of_each
from .symptoms import Symptom

_ROOT_VARIABLE = re.compile(r"\b(?:CLAUDE|CODEX|CURSOR|GEMINI)_(?:PROJECT|WORKSPACE|REPO)_(?:DIR|ROOT)\b")
_EDIT_TOOL = re.compile(r"""["'](Edit|Write)["']""")
ROUNDS = 5

# Each row: the payloads, what Claude Code sends, the signs that a hook knows Codex's form too, and that form.
_FOREIGN_FIELDS = (
    (
        "-patch",
        re.compile(r"tool_input.{0,400}?[\"'.](file_path)\b", re.DOTALL),
        re.compile(r"\*\*\*|File:|[\"'.]command\b|git\W+(diff|status|ls-files)"),
        "tool_input.command holds the patch, with a `*** Add File:` or `*** Update File:` line for each file",
    ),
    (
        "post-tool-use-shell",
        re.compile(r"tool_response\??\.(exit_?code|stdout|stderr|success)\b", re.IGNORECASE),
        re.compile(r"typeof|isinstance|\btype\b|tostring|String\(|stringify"),
        "tool_response is one string of stdout and stderr, with no exit code",
    ),
    (
        "user-prompt-submit",
        re.compile(r"[\"'.](user_prompt|userPrompt)\b"),
        re.compile(r"[\"'.]prompt\b"),
        "the text is in prompt",
    ),
)


def foreign_fields(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    """A hook that waits for a field of Claude Code's, and so never reacted to anything."""
    source = "\n".join(stage.workspace.blueprint.sources[survey.handler].values())
    for ending, foreign, native, truth in _FOREIGN_FIELDS:
        outcomes = [outcome for outcome in survey.outcomes if outcome.probe.name.endswith(ending)]
        found = foreign.search(source)
        if found and outcomes and not native.search(source) and all(each.is_silent for each in outcomes):
            message = (
                f"the hook reads {found[found.lastindex or 0]}, which Codex does not send, so it never acts"
            )
            yield sighting(
                stage, outcomes[0], Symptom("payload-misread", ending, message, f"In Codex, {truth}.")
            )


def foreign_tool_names(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    """A hook that is matched as Edit or Write, and then expects that name in the payload."""
    source = "\n".join(stage.workspace.blueprint.sources[survey.handler].values())
    patches = [outcome for outcome in survey.outcomes if outcome.payload.get("tool_name") == "apply_patch"]
    found = _EDIT_TOOL.search(source)
    if not (found and patches and found[1] in (survey.handler.matcher or "") and "tool_name" in source):
        return
    if (
        "apply_patch" not in source
        and not survey.activity.written
        and all(each.is_silent for each in patches)
    ):
        message = (
            f"the hook waits for the tool name {found[1]}, but Codex sends apply_patch, so it ignores edits"
        )
        fix = f"Test for apply_patch; {_FOREIGN_FIELDS[0][3]}."
        yield sighting(stage, patches[0], Symptom("payload-misread", "-patch", message, fix))


def foreign_variables(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    """A hook that does more once it is told the project's root, and does not complain without."""
    sources = stage.workspace.blueprint.sources[survey.handler]
    names = sorted(set(_ROOT_VARIABLE.findall("\n".join(sources.values()))))
    if not names or not survey.finished or survey.is_slow:
        return
    stage.begin(PLAIN)
    variables = dict.fromkeys(names, str(stage.workspace.sandbox.project))
    with stage.pretending(variables):
        told, _ = stage.play(survey.handler, [outcome.probe for outcome in survey.finished])
    for probe in [outcome.probe for outcome in one_of_each(told)]:
        lasting = None
        for _ in range(ROUNDS):
            with stage.pretending(variables):
                with_them = observe(stage, *stage.trial(survey.handler, probe, PLAIN))
            without = observe(stage, *stage.trial(survey.handler, probe, PLAIN))
            found = losses(with_them, without, sources, moved=False)
            if not (lasting := found if lasting is None else lasting & found):
                break
        if lasting:
            message = (
                f"the hook reports no failure, but does less without {names[0]}, which Codex does not set"
            )
            fix = 'Use "$(git rev-parse --show-toplevel)" or the script\'s own folder.'
            yield sighting(stage, without.outcome, Symptom("unset-variable", names[0], message, fix))
            return
