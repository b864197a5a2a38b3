"""What one run shows to be wrong."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..contract import EXIT_2_BLOCKS, OUTPUT_IS_IGNORED, PLAIN_TEXT_IS_CONTEXT
from ..rules import Severity
from .stage import Outcome

_REPLY_KEYS = {"hookSpecificOutput", "systemMessage", "permissionDecision"}
# Logs and data use these words too.
_COMMON_KEYS = {"decision", "reason", "continue", "stopReason", "suppressOutput"}
_DENIAL = re.compile(
    r"\b(block(ed|ing)|den(y|ied)|refus\w+|forbidden|not allowed|bloccato|vietato|negato)\b|禁止|拒绝|阻止",
    re.I,
)


@dataclass(frozen=True)
class Symptom:
    rule: str
    # Symptoms of one rule with the same cause, in the same script, are one finding.
    cause: str
    message: str
    fix: str
    detail: str = ""
    severity: Severity | None = None


def excerpt(text: str, lines: int = 4, from_end: bool = False) -> str:
    kept = [line.rstrip() for line in text.strip().splitlines() if line.strip()]
    return "\n".join(line[:300] for line in (kept[-lines:] if from_end else kept[:lines]))


def consequence(outcome: Outcome) -> str:
    """What a failed run leads to, as the end of a sentence."""
    if outcome.handler.event != "PreToolUse" or outcome.handler.is_async:
        return "Codex discards its output"
    return "the call is denied" if outcome.handler.blocks_on_failure else "the call goes ahead"


def reply_symptoms(outcome: Outcome) -> Iterator[Symptom]:
    """For a hook that ran to its end and meant its exit code."""
    handler, verdict = outcome.handler, outcome.verdict
    if verdict.status == "failed":
        yield _rejected(outcome)
    elif handler.is_async and (verdict.status != "completed" or verdict.updated_input or verdict.allowed):
        message = "the hook tries to decide, but Codex does not wait for an async hook and ignores that"
        yield Symptom("async-decision", "", message, 'Remove "async", or reply only with context.')
    elif verdict.status == "completed" and verdict.reply is None:
        yield from _unread_output(outcome)
    elif handler.event == "SubagentStart" and (verdict.reply or {}).get("continue") is False:
        message = "Codex ignores `continue: false` in SubagentStart, so the subagent starts anyway"
        yield Symptom("misread-reply", "continue", message, "Deny spawn_agent in a PreToolUse hook instead.")
    yield from _oversized(outcome)


def _rejected(outcome: Outcome) -> Symptom:
    cause = outcome.verdict.cause or ""
    stdout = outcome.output.stdout.strip()
    effect = "the call goes ahead" if consequence(outcome) == "the call goes ahead" else "it has no effect"
    fix = "Change the reply as the message says; Codex rejects the whole of it for one wrong field."
    key = re.sub(r"\d+", "", cause.partition(";")[0].replace(outcome.handler.event, ""))
    if "plain text" in cause:
        fix = 'Print to stderr instead, or wrap the text as {"systemMessage": "..."}.'
    elif not _is_json(stdout):
        key = "invalid JSON"
        fix = "Print one JSON object, made by a JSON library or jq. Plain text must not start with { or [."
    elif '"ask"' in cause:
        fix = 'Reply "deny" with a reason, or print nothing.'
    return Symptom(
        "rejected-reply", key, f"Codex rejects the reply, so {effect}: {cause}", fix, excerpt(stdout)
    )


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def holds_reply(text: str) -> bool:
    """Whether a hook's JSON reply stands somewhere in `text`."""
    for found in list(re.finditer(r'\{\s*"', text[-100_000:]))[:50]:
        try:
            if _is_reply(json.JSONDecoder().raw_decode(found.string, found.start())[0]):
                return True
        except (ValueError, RecursionError):
            continue
    return False


def _is_reply(fields: dict[str, object]) -> bool:
    if _REPLY_KEYS.intersection(fields) or fields.get("decision") == "block":
        return True
    return fields.keys() <= _COMMON_KEYS and ("decision" in fields or "continue" in fields)


def _ends_in_reply(text: str) -> bool:
    # Context may well quote a reply in the middle of a sentence or in a code block.
    return text.endswith("}") and holds_reply(text)


def _has_reply_line(text: str) -> bool:
    start = re.search(r"^\ufeff?\{", text, re.MULTILINE)
    return start is not None and holds_reply(text[start.start() :])


def _unread_output(outcome: Outcome) -> Iterator[Symptom]:
    event, stdout, stderr = (
        outcome.handler.event,
        outcome.output.stdout.strip(),
        outcome.output.stderr.strip(),
    )
    effect = "gives it to the model as text" if event in PLAIN_TEXT_IS_CONTEXT else "ignores it"
    if event in OUTPUT_IS_IGNORED:
        if "additionalContext" in stdout or "systemMessage" in stdout:
            message = f"Codex reads no reply from {event}, so nobody sees this one"
            yield Symptom("ignored-output", "", message, "Use another event, such as Stop.", excerpt(stdout))
    elif _ends_in_reply(stdout) or (event not in PLAIN_TEXT_IS_CONTEXT and _has_reply_line(stdout)):
        before = "a byte order mark" if stdout.startswith("\ufeff") else "other text"
        message = f"{before} comes before the JSON reply, so Codex {effect} and reports success"
        fix = "Print only the reply on stdout, as UTF-8 without a byte order mark; log to stderr."
        yield Symptom("misread-reply", before, message, fix, excerpt(stdout))
    elif stdout.startswith('"{') and _is_json(stdout) and holds_reply(str(json.loads(stdout))):
        message = f"the reply is encoded as JSON twice, so Codex {effect} and reports success"
        yield Symptom("misread-reply", "twice", message, "Encode it once.", excerpt(stdout))
    elif not stdout and stderr.startswith("{") and _ends_in_reply(stderr):
        message = "the JSON reply goes to stderr, which Codex does not read after exit code 0"
        yield Symptom("misread-reply", "stderr", message, "Print it on stdout.", excerpt(stderr))
    elif stdout and event not in PLAIN_TEXT_IS_CONTEXT:
        yield _ignored_text(outcome, stdout)


def _ignored_text(outcome: Outcome, stdout: str) -> Symptom:
    event = outcome.handler.event
    if (
        event in EXIT_2_BLOCKS
        and event != "PostToolUse"
        and outcome.probe.changes
        and _DENIAL.match(stdout.lstrip("⛔❌🚫 "))
    ):
        message = (
            f"the hook refuses in plain text with exit code 0, which {event} ignores, so nothing is blocked"
        )
        fix = "Print the reason on stderr and exit with code 2."
        return Symptom("ignored-output", "", message, fix, excerpt(stdout), "warning")
    message = f"{event} ignores plain text on stdout, so neither the model nor the user sees it"
    fix = "If it is meant to be seen, reply in JSON with additionalContext or systemMessage."
    return Symptom("ignored-output", "", message, fix, excerpt(stdout, 2))


def _oversized(outcome: Outcome) -> Iterator[Symptom]:
    limit = outcome.handler.context_bytes
    size = max((len(text.encode()) for kind, text in outcome.verdict.entries if kind == "context"), default=0)
    # A hook that repeats a huge prompt is not the cause of its size.
    if limit and size > limit and "-long" not in outcome.probe.name:
        message = f"the context is {size:,} bytes; Codex cuts it in the middle to about {limit:,}"
        yield Symptom("oversized-context", "", message, "Shorten it, or raise additionalContextLimit.")
