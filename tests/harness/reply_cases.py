"""Replies to put to both engines: ordinary ones, odd ones and seeded generated ones."""

import json
import random
import shlex
from typing import NamedTuple


class Reply(NamedTuple):
    stdout: bytes = b""
    stderr: bytes = b""
    # Negative for a signal.
    exit_code: int = 0


def says(document):
    return Reply(json.dumps(document).encode())


def specific(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def ordinary_replies(event):
    """One reply for each thing that a hook can mean."""
    replies = {
        "nothing": Reply(),
        "plain text": Reply(b"plain words\n"),
        "warning": says({"systemMessage": "a warning"}),
        "context": says(specific(event, additionalContext="some context")),
        "block": says({"decision": "block", "reason": "a reason"}),
        "reason alone": says({"continue": True, "reason": "a stray reason"}),
        "exit 2": Reply(b"", b"a reason on stderr\n", 2),
        "stop": says({"continue": False, "stopReason": "a stop reason"}),
        "crash": Reply(b"", b"Traceback\n", 1),
    }
    if event == "PreToolUse":
        replies["deny"] = says(
            specific(
                event, permissionDecision="deny", permissionDecisionReason="denied", additionalContext="why"
            )
        )
        replies["rewrite"] = says(
            specific(event, permissionDecision="allow", updatedInput={"command": "echo hi #"})
        )
    if event == "PermissionRequest":
        replies["allow"] = says(specific(event, decision={"behavior": "allow"}))
        replies["deny"] = says(specific(event, decision={"behavior": "deny", "message": "denied"}))
    return replies


ODD_STDOUT = [
    *(
        b" \n\t",
        b"{}",
        b" {}\r\n",
        b"{} x",
        b"{}{}",
        b"{}\n{}",
        b"{",
        b"}",
        b"{,}",
        b"{'a': 1}",
        b"{} // note",
    ),
    *(
        b"[]",
        b"[tag] text",
        b"[{}]",
        b"null",
        b"true",
        b"0",
        b'"text"',
        b'""',
        b"log line\n{}",
        b"\x00",
        b"{}\x00",
    ),
    *(
        b"\xef\xbb\xbf{}",
        "{}".encode("utf-16"),
        "{}".encode("utf-16-le"),
        b"caf\xe9",
        b"\x1c{}",
        b"\x0b{}\x0c",
    ),
    *("\u00a0{}\u3000".encode(), "\u200b{}".encode(), "\u0085".encode(), "  perché 你好 \r\n".encode()),
    *(b'{"systemMessage": "caf\xe9"}', b'{"systemMessage": "a\nb"}', b'{"systemMessage": "\\u0000"}'),
    *(b'{"systemMessage": "\\ud83d"}', b'{"systemMessage": "\\ud83d\\ude00"}', b'{"systemMessage": NaN}'),
    *(
        b'{"systemMessage": "a",}',
        b'{"systemMessage": "a", "systemMessage": "b"}',
        b'{"continue": 1, "continue": true}',
    ),
    *(b'{"systemMessage": "\\ud83d", "systemMessage": "b"}', b'{"system\\u004dessage": "a"}'),
]
ODD_VALUES = [None, True, False, 0, 1.5, "", " ", " text ", [], ["text"], {}]
TOP_FIELDS = [
    "continue",
    "stopReason",
    "suppressOutput",
    "systemMessage",
    "decision",
    "reason",
    "hookSpecificOutput",
]
SPECIFIC_FIELDS = [
    *("hookEventName", "additionalContext", "permissionDecision", "permissionDecisionReason", "updatedInput"),
    *("updatedMCPToolOutput", "updatedToolOutput", "decision"),
]


def odd_replies(event):
    replies = [Reply(stdout) for stdout in ODD_STDOUT]
    replies += [
        Reply(stdout, stderr, code)
        for code in (1, 2, 3, 127, 255, -9)
        for stdout, stderr in ((b"", b""), (b'{"systemMessage": "a"}', b" why \n"))
    ]
    replies += [Reply(b"", b" \n", 2), Reply(b"", b"noise", 0), Reply(b"", b"caf\xe9", 2)]
    documents = [{field: value} for field in TOP_FIELDS for value in (None, True, False, "", 0)]
    documents += [specific(event, **{field: value}) for field in SPECIFIC_FIELDS for value in (None, "", {})]
    documents += [{"decision": "block", "reason": reason} for reason in (None, "", " ", " padded ")]
    documents += [
        {"decision": decision} for decision in ("block", "approve", "Block", "allow", {"block": None})
    ]
    documents += [specific(other) for other in ("Stop", "SessionEnd", "Interrupt", "PreModelRequest", "stop")]
    documents += [
        {"hookSpecificOutput": value} for value in ({}, [], [event], [event, "a"], [event, None, None])
    ]
    documents += [{"continue": True, "reason": reason} for reason in ("", " ", " padded ")]
    documents += [{"unknown": 1}, {"additionalContext": "a"}, {"Continue": False}]
    documents += [
        specific(event, additionalContext=" padded \n"),
        specific(event, additionalContext="é" * 6000),
    ]
    return replies + [says(document) for document in documents] + _deep_and_large(event)


def _deep_and_large(event):
    if event != "PreToolUse":
        return []
    head = b'{"hookSpecificOutput": {"hookEventName": "PreToolUse", '
    head += b'"permissionDecision": "allow", "updatedInput": '
    values = [b"[" * depth + b"]" * depth for depth in (125, 126, 5000)] + [b"1e999", b"9" * 5000]
    return [Reply(head + value + b"}}") for value in values]


def generated_replies(event, count, seed=0):
    """Mixtures of fields, each more often right than wrong, so that most get past the parser."""
    chance = random.Random(f"{event} {seed}")

    def some(options, rate=0.35):
        return {
            name: chance.choice(values if chance.random() < 0.93 else ODD_VALUES)
            for name, values in options.items()
            if chance.random() < rate
        }

    texts = ["text", " padded ", "", None]
    flags = [True, False]
    top = {"systemMessage": texts, "continue": flags, "stopReason": texts, "suppressOutput": flags}
    if event in ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SubagentStop"):
        top |= {"decision": ["block", "block", "approve", None], "reason": ["text", *texts]}
    replies = []
    for _ in range(count):
        decision = {"behavior": chance.choice(["allow", "deny"])}
        decision |= some(
            {"message": texts, "interrupt": flags, "updatedInput": [{}, None], "updatedPermissions": [[]]}
        )
        own = {
            "PreToolUse": {
                "additionalContext": texts,
                "permissionDecision": ["allow", "deny", "deny", "ask", None],
                "permissionDecisionReason": ["text", *texts],
                "updatedInput": [{"command": "true"}, None],
            },
            "PostToolUse": {"additionalContext": texts, "updatedMCPToolOutput": [None, {}]},
            "PermissionRequest": {"decision": [decision]},
            **{
                name: {"additionalContext": texts}
                for name in ("SessionStart", "SubagentStart", "UserPromptSubmit")
            },
        }.get(event)
        inner = specific(event, **some(own, 0.6)) if own and chance.random() < 0.7 else {}
        replies.append(says(some(top, 0.15 if event in ("PreToolUse", "PermissionRequest") else 0.4) | inner))
    return replies


def handler(reply, **fields):
    def printed(data):
        text = "".join(
            chr(byte) if 32 <= byte < 127 and byte not in b"%\\-" else f"\\{byte:03o}" for byte in data
        )
        return f"printf {shlex.quote(text)}"

    ending = f"kill {reply.exit_code} $$" if reply.exit_code < 0 else f"exit {reply.exit_code}"
    command = f"{printed(reply.stdout)}; {printed(reply.stderr)} >&2; {ending}"
    return {"type": "command", "command": command, "timeout": 30, **fields}
