"""What can be told about a handler's command lines by reading them."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...generator.handlers import Handler
from ..contract import EXIT_2_BLOCKS
from ..targets import Target
from .places import Fault, Places, read_script, spelt
from .posix_commands import read_posix_command
from .windows_commands import looks_like_windows, powershell_faults, windows_file_faults

# Longer lines are programs in their own right, which only running can judge.
MAX_COMMAND = 16_384

_EXITS_WITH_2 = re.compile(rb"(?m)^[^#\n]{0,200}\b(exit|SystemExit)[ (]2\b")


def command_faults(handler: Handler, target: Target) -> list[tuple[str, Fault]]:
    """Each fault, after the key whose command has it."""
    windows = handler.command_windows
    if handler.type != "command" or max(len(handler.command), len(windows or "")) > MAX_COMMAND:
        return []
    places = Places(target, handler.source)
    faults, scripts = _main_faults(handler, places)
    found = [("command", fault) for fault in dict.fromkeys(faults)]
    if windows is not None:
        # The two lines mostly name the same script in the same way, and one finding covers that.
        said = {(fault.rule, fault.message) for fault in faults}
        others = dict.fromkeys(_windows_faults(handler, windows, places, scripts))
        found += [("commandWindows", fault) for fault in others if (fault.rule, fault.message) not in said]
    return [(key, _as_written(fault, handler)) for key, fault in found]


def _as_written(fault: Fault, handler: Handler) -> Fault:
    # A plugin that serves Claude Code too has to keep that spelling.
    prefix = "${CLAUDE_PLUGIN_" if "CLAUDE_PLUGIN_" in handler.command else "${PLUGIN_"
    message, fix = (spelt(text).replace("${PLUGIN_", prefix) for text in (fault.message, fault.fix))
    return replace(fault, message=message, fix=fix)


def needs_windows_command(handler: Handler, target: Target) -> Fault | None:
    """Why a handler without `commandWindows` cannot run on Windows, if it cannot."""
    if handler.type != "command" or handler.command_windows is not None or len(handler.command) > MAX_COMMAND:
        return None
    if os.name == "nt" or looks_like_windows(handler.command):
        return None
    faults = powershell_faults(handler.command, Places(target, handler.source))
    return next((fault for fault in faults if fault.rule == "windows-command"), None)


def _main_faults(handler: Handler, places: Places) -> tuple[list[Fault], list[Path]]:
    command = handler.command
    if os.name == "nt" and handler.command_windows is None:
        return list(_windows_faults(handler, command, places, [])), []
    if looks_like_windows(command):
        message = '"command" is written for Windows, so it fails on Linux and macOS'
        fix = 'Keep it in "commandWindows", and give "command" a line for sh.'
        return [] if os.name == "nt" else [Fault("windows-only-command", message, fix)], []
    walk = read_posix_command(command, places)
    if os.name == "nt":
        # What Linux or macOS have installed cannot be seen from here.
        return [fault for fault in walk.faults if not fault.rule.startswith("missing-")], walk.scripts
    return walk.faults, walk.scripts


def _windows_faults(handler: Handler, command: str, places: Places, scripts: list[Path]) -> Iterator[Fault]:
    if not command.strip():
        message = '"commandWindows" is empty, so Codex skips this handler on Windows'
        yield Fault("windows-command", message, "Fill it in, unless that is what you want.", "note")
        return
    faults = list(powershell_faults(command, places))
    yield from faults
    if any(fault.rule == "windows-command" and fault.severity is None for fault in faults):
        return
    for fault in windows_file_faults(command, places):
        is_foreign = os.name != "nt" and fault.rule == "missing-script" and fault.severity is None
        yield replace(fault, severity="warning") if is_foreign else fault
    if handler.event in EXIT_2_BLOCKS and not handler.is_async and "lastexitcode" not in command.lower():
        for script in scripts:
            if script.name in command and _EXITS_WITH_2.search(read_script(script)):
                message = f"{script.name} blocks by exiting with 2, which PowerShell turns into 1"
                yield Fault("windows-exit-code", message, "End the line with ; exit $LASTEXITCODE.")
