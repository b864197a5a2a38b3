"""Hooks that were written for another agent, and quietly wait for fields and variables that never come."""

import re
from collections.abc import Iterator
from functools import partial

from .comparison import Side, lasting_loss
from .differences import Behaviour, losses, observe
from .failures import ROOT_FIX
from .probes import Probe
from .sightings import Sighting, sighting
from .stage import Stage
from .survey import PLAIN, Survey, one_of_each
from .symptoms import Symptom

_ROOT_VARIABLE = re.compile(r"\b(?:CLAUDE|CODEX|CURSOR|GEMINI)_(?:PROJECT|WORKSPACE|REPO)_(?:DIR|ROOT)\b")
_EDIT_TOOL = re.compile(r"""["'](Edit|Write)["']""")
_SHELL_TOOL = re.compile(r"""tool_?name\b.{0,60}?["'](shell|exec_command|local_shell)["']""", re.IGNORECASE)
_COMMENT = re.compile(r"^\s*(#|//|/?\*\s).*", re.MULTILINE)
_READ_VARIABLE = re.compile(
    r"""(?:\$\{?|env\.|(?:env|environ|get)[(\[]["'])"""
    r"((?:CLAUDE|CODEX)_(TOOL_NAME|TOOL_INPUT|FILE_PATHS?|(?:USER_)?PROMPT|SESSION_ID|THREAD_ID))\b"
)
# Where a variable's ending is not the name of the field that holds its value.
_FIELDS = {"THREAD_ID": "session_id", "USER_PROMPT": "prompt"} | dict.fromkeys(
    ("FILE_PATH", "FILE_PATHS"), "tool_input"
)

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
        re.compile(r"tool_response\b(?!\??\.(?i:exit|std|success)|\s*&&)|typeof|isinstance|\|\s*type\b"),
        "tool_response is one string of stdout and stderr, with no exit code",
    ),
    (
        "user-prompt-submit",
        re.compile(r"[\"'.](user_prompt|userPrompt)\b"),
        re.compile(r"[\"'.]prompt\b"),
        "the text is in prompt",
    ),
)


def misread_payloads(stage: Stage, survey: Survey) -> Iterator[Sighting]:
    """What the hook's code waits for in vain. This runs nothing."""
    texts = stage.workspace.blueprint.sources[survey.handler]
    source = _COMMENT.sub("", "\n".join(text for key, text in texts.items() if not key.endswith(".md")))
    for finder in (_foreign_fields, _foreign_edit_tool, _foreign_shell_tool, _payload_variables):
        yield from finder(stage, survey, source)


def _foreign_fields(stage: Stage, survey: Survey, source: str) -> Iterator[Sighting]:
    """A hook that waits for a field of Claude Code's, and so never reacted to anything."""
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


def _foreign_edit_tool(stage: Stage, survey: Survey, source: str) -> Iterator[Sighting]:
    """A hook that is matched as Edit or Write, and then expects that name in the payload."""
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


def _foreign_shell_tool(stage: Stage, survey: Survey, source: str) -> Iterator[Sighting]:
    """A hook that expects the name under which the model knows the shell."""
    calls = [outcome for outcome in survey.outcomes if outcome.payload.get("tool_name") == "Bash"]
    found = _SHELL_TOOL.search(source)
    knows_bash = re.search(r"""Bash|["'|(]bash["'|)]""", source)
    if found and calls and not knows_bash and all(each.is_silent for each in calls):
        message = f"the hook waits for the tool name {found[1]}, but Codex sends Bash, so it ignores commands"
        yield sighting(stage, calls[0], Symptom("payload-misread", "shell", message, "Test for Bash."))


def _payload_variables(stage: Stage, survey: Survey, source: str) -> Iterator[Sighting]:
    """A hook that looks in its environment, and nowhere else, for what the payload holds."""
    for name, ending in _READ_VARIABLE.findall(source):
        field = _FIELDS.get(ending, ending.lower())
        outcomes = [outcome for outcome in survey.finished if field in outcome.payload]
        if outcomes and not re.search(rf"""["'.{{,]\s*{field}\b|\b{name}(=|:?-\$\()""", source):
            message = f"the hook reads {name}, which Codex does not set, so it is always empty"
            fix = f"Read {field} from the JSON payload on standard input."
            yield sighting(stage, outcomes[0], Symptom("unset-variable", name, message, fix))
            return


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

    def trial(probe: Probe, pretended: dict[str, str]) -> Behaviour:
        with stage.pretending(pretended):
            return observe(stage, *stage.trial(survey.handler, probe, PLAIN))

    for probe in [outcome.probe for outcome in one_of_each(told)]:
        with_them, without = (Side(partial(trial, probe, each)) for each in (variables, {}))
        if found := lasting_loss(with_them, without, partial(losses, sources=sources, moved=False)):
            message = (
                f"the hook reports no failure, but does less without {names[0]}, which Codex does not set"
            )
            yield sighting(stage, found[1].outcome, Symptom("unset-variable", names[0], message, ROOT_FIX))
            return
