"""Find the shell commands in a call to our own server: each is the same command however it is run."""

import re

from ..rollout_calls import Call

# How the server says that a run ended. A run that never started has no outcome.
ENDING = r"(?:exit code: (\d{1,10})\b|signal: |timeout: stopped)"
STREAM_HEADING = r"(?m)^--- std(?:out|err)\b.* ---\n"


def commands_in(call: Call) -> list[Call]:
    """Empty unless the reply says how they ended: a refused call ran nothing."""
    match call.tool.rpartition("__")[2], call.arguments:
        case "ctx_execute", {"language": "shell", "code": str(code), **others}:
            if ending := re.match(ENDING, call.output):
                output = "".join(re.split(STREAM_HEADING, call.output)[1:])
                return [_command(call, code, others.get("cwd"), ending, output)]
        case "ctx_batch_execute", {"commands": list(commands), **others}:
            # One line for each command, in order, with the last words of a failed one indented below it.
            reports = re.findall(r"(?m)^run-[0-9a-f]{8} (.*)((?:\n  .*)*)", call.output)
            return [
                _command(
                    call, str(given.get("command")), others.get("cwd"), ending, words.replace("\n  ", "\n")
                )
                for given, (line, words) in zip(commands, reports, strict=False)
                if isinstance(given, dict) and (ending := re.match(f".*: {ENDING}", line))
            ]
    return []


def _command(outer: Call, code: str, folder: object, ending: re.Match[str], output: str) -> Call:
    call = Call(outer.id, "command", code, "ok" if ending[1] == "0" else "failed")
    call.exit_code = int(ending[1]) if ending[1] else None
    call.folder, call.output = str(folder or ""), output
    return call
