"""Read from a shell command and its output what it was, and what it changed."""

import os
import re

from ..patch_format import PATCH_END, PATCH_START, patch_changes
from ..rollout_calls import Call

PATCH_APPLIED = "Success. Updated the following files:\n"
# A folder that is spelled out. One with a variable or a pattern in it is unknown.
FOLDER = r"""("[^"$`\n]+"|'[^'\n]+'|[^\s"'$`~*;&|\\-][^\s"'$`*;&|\\]*)"""
# With a test runner, these change what is printed and not whether the tests pass.
VERBOSITY = ("-q", "-qq", "-v", "-vv", "-vvv", "--quiet", "--verbose", "--no-header")
TEST_WORDS = ("pytest", "test", "unittest", "nextest", "jest", "vitest")


def essence(command: str, folder: str) -> tuple[list[str], str]:
    """The words that decide whether two runs are the same command, and the folder that it runs in."""
    if command.startswith("cd ") and (entered := re.match(rf"cd {FOLDER} ?&&", command)):
        command, folder = command[entered.end() :], os.path.join(folder, entered[1].strip("\"'"))
    words = [word for word in command.split() if word != "2>&1"]
    is_simple = not any(sign in command for sign in ("|", ";", "&&", "\n"))
    if is_simple and any(os.path.basename(word) in TEST_WORDS for word in words[:4]):
        words = [word for word in words if word not in VERBOSITY and not word.startswith("--tb=")]
    return words, folder


def unwrap_patches(call: Call) -> None:
    """Codex reports no changes for a patch that shares its command with anything else, but it prints them."""
    script, folder = call.subject, call.folder
    pieces = re.split(rf"(?ms)^{re.escape(PATCH_START)}(.*?)(?:^{re.escape(PATCH_END)}|\Z)", script)
    printed = set(call.output.splitlines()) if PATCH_APPLIED in call.output else set()
    named = {}
    for before, patch in zip(pieces[::2], pieces[1::2], strict=False):
        for entered in re.findall(rf"(?m)(?:^|&& |; )cd {FOLDER}", before):
            folder = os.path.join(folder, entered.strip("\"'"))
        for path, action in patch_changes(patch).items():
            named[os.path.join(folder, path)] = action
            if printed & {f"{letter} {path}" for letter in "AMD"}:
                call.changes[os.path.join(folder, path)] = action
    # The content of a patch is never recorded.
    call.subject = "…".join(pieces[::2])
    if call.outcome == "failed" and named and not printed:
        call.kind, call.changes = "patch", named


def commits(call: Call) -> list[str]:
    """What Git confirmed as `[main 1a2b3c4] Subject`, or else the message of a quiet commit."""
    words = call.subject.split() if call.kind == "command" and "commit" in call.subject else []
    if "commit" not in words or not any(word.endswith(("git", "git.exe")) for word in words):
        return []
    confirmed = re.findall(r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)", call.output)
    if confirmed or call.outcome != "ok" or call.output.strip() or "||" in call.subject:
        return [f"{revision} {subject.strip()}" for revision, subject in confirmed]
    quiet = r"""(?:^|&& )git commit (?:-[-\w]+ )*-\w*m ?(?:"([^"\n$]+)"|'([^'\n]+)')"""
    return ["".join(message) for message in re.findall(quiet, call.subject)]
