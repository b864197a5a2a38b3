"""For each hook, the reasons why Codex will not run it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...generator.codex_config import enabled_plugins
from ...generator.handlers import Handler
from ...generator.hookfile import HookFile
from ...generator.lasting_paths import vanishing_reason
from ...generator.ownership import Owner, find_owner
from ...generator.pack_hooks import named_runtime
from ...generator.trust import effective_command, is_enabled, trust_hash, trust_record, trust_status
from ...hooks.packs import PACKS
from ..findings import Finding, handler_finding
from ..lint.handlers import handler_faults
from ..plugin_layout import with_plugin_variables
from ..rules import RULES
from .codex_view import Listing
from .reinstall import install_line
from .skipped import skipped_handlers
from .sources import Setup, Source

# Lint is lenient about these, because it may run on another machine than the hooks. Doctor does not.
_FATAL_HERE = ("missing-script", "missing-program", "windows-only-command", "mcp-hook-in-subagent")


@dataclass
class Verdict:
    event: str
    command: str
    file: Path
    line: int
    origin: str
    owner: Owner | None = None
    matcher: str | None = None
    key: str | None = None
    # Codex's own words: trusted, untrusted, modified or managed. None where there is no telling.
    trust: str | None = None
    reasons: list[Finding] = field(default_factory=list)
    # Trouble that does not stop the hook today.
    cautions: list[Finding] = field(default_factory=list)

    @property
    def runs(self) -> bool:
        return not self.reasons


def judge_hooks(setup: Setup, listing: Listing | None) -> list[Verdict]:
    verdicts = []
    for source in setup.sources:
        shared = [*setup.obstacles, *filter(None, [source.obstacle])]
        for file in source.target.files:
            judged = [_judge(handler, source, setup, listing) for handler in file.handlers]
            for verdict in [*judged, *_skipped(file, source)]:
                verdict.reasons = list(dict.fromkeys([*shared, *verdict.reasons]))
                verdicts.append(verdict)
    if listing:
        known = {verdict.key for verdict in verdicts}
        verdicts += [
            _only_listed(key, hook, setup) for key, hook in listing.hooks.items() if key not in known
        ]
    return verdicts


def _judge(handler: Handler, source: Source, setup: Setup, listing: Listing | None) -> Verdict:
    key, filled = source.key(handler), with_plugin_variables(handler, source.variables)
    record = trust_record(setup.config, key)
    verdict = Verdict(
        handler.event,
        effective_command(filled) or handler.label,
        handler.source,
        handler.line,
        source.target.kind,
        find_owner(filled.command),
        handler.matcher,
        key,
        trust_status(record, trust_hash(handler)),
    )
    if setup.config_file and setup.config_file.root is None:
        # The records cannot be read.
        verdict.trust = None
    elif listing and key in listing.hooks:
        verdict.trust = listing.hooks[key]["trustStatus"]
    elif listing and not (source.plugin or source.obstacle or setup.obstacles):
        verdict.reasons.append(_not_loaded(handler.source, listing))
    if not is_enabled(record):
        message, fix = "this hook is switched off", "To use it, switch it on under /hooks in Codex."
        verdict.reasons.append(handler_finding("hook-disabled", handler, message, fix, severity="note"))
    elif not (source.plugin and source.obstacle):
        verdict.reasons += _trust_findings(verdict, setup)
        if verdict.owner and verdict.owner.hook and not source.plugin:
            _check_our_command(handler, verdict, verdict.owner, setup)
        else:
            _check_other_handler(handler, verdict, source, setup)
    return verdict


def _not_loaded(file: Path, listing: Listing) -> Finding:
    said = "\n".join(warning for warning in listing.warnings if str(file) in warning)
    fix = "Follow Codex's warning." if said else "Ask your administrator whether only managed hooks may run."
    return Finding(
        "not-loaded", "error", file, 1, "Codex leaves out hooks of this file", fix, detail=said or None
    )


def _trust_findings(verdict: Verdict, setup: Setup) -> list[Finding]:
    """The same finding for all such hooks of a file, so that it is reported once."""
    if verdict.trust not in ("untrusted", "modified"):
        return []
    state = (
        "you have not trusted yet"
        if verdict.trust == "untrusted"
        else "changed or moved since you trusted them"
    )
    whose, fix = "hooks", "Start Codex and review them under /hooks."
    if verdict.owner and verdict.owner.hook and verdict.file == setup.home_folder / "hooks.json":
        whose = f"{verdict.owner.pack} hooks"
        fix = f"{fix[:-1]}, or run: {install_line(setup, verdict.owner.pack)} --trust"
    return [Finding(verdict.trust, "error", verdict.file, 1, f"Codex skips {whose} that {state}", fix)]


def _check_other_handler(handler: Handler, verdict: Verdict, source: Source, setup: Setup) -> None:
    unused = "command" if os.name == "nt" and handler.command_windows is not None else "commandWindows"
    for key, fault in handler_faults(handler, source.target):
        if key == unused or (fault.rule == "windows-command" and os.name != "nt"):
            continue
        if fault.is_partial:
            verdict.cautions.append(
                handler_finding(fault.rule, handler, fault.message, fault.fix, severity="warning")
            )
        elif fault.rule in _FATAL_HERE or (fault.severity or RULES[fault.rule]) == "error":
            verdict.reasons.append(
                handler_finding(fault.rule, handler, fault.message, fault.fix, severity="error")
            )
        elif fault.rule == "relative-path":
            verdict.cautions.append(handler_finding(fault.rule, handler, fault.message, fault.fix))
    # A plugin may bring the server along.
    if (
        handler.type == "mcp_tool"
        and handler.server not in setup.servers
        and not enabled_plugins(setup.config)
    ):
        message, fix = f"no MCP server called {handler.server} is switched on", "Add it under [mcp_servers]."
        verdict.reasons.append(handler_finding("unknown-mcp-server", handler, message, fix, severity="error"))


def _check_our_command(handler: Handler, verdict: Verdict, owner: Owner, setup: Setup) -> None:
    if not (runtime := named_runtime(handler.command)):
        return
    fix = f"Run: {install_line(setup, owner.pack)}"
    if handler.source != setup.home_folder / "hooks.json":
        # Install writes the home's hooks.json alone.
        fix = f"Replace these hooks with the output of: hookrig generate --pack {owner.pack}"
    for rule, path in (("missing-program", runtime.python), ("missing-script", runtime.launcher)):
        if path.is_absolute() and not path.is_file():
            message = f"{path} has been moved or deleted"
            verdict.reasons.append(Finding(rule, "error", handler.source, 1, message, fix))
    if owner.hook not in [hook.name for hook in PACKS[owner.pack].hooks]:
        message = f"the {owner.pack} pack has no hook called {owner.hook}"
        verdict.reasons.append(Finding("unknown-hook", "error", handler.source, handler.line, message, fix))
    if reason := vanishing_reason(runtime):
        verdict.cautions.append(
            Finding("will-vanish", "warning", handler.source, 1, "the hooks will not last", reason)
        )


def _skipped(file: HookFile, source: Source) -> Iterator[Verdict]:
    for event, command, line, causes in skipped_handlers(file, source.target.version):
        owner = find_owner(command)
        yield Verdict(event, command, file.path, line, source.target.kind, owner, reasons=causes)


def _only_listed(key: str, hook: dict[str, Any], setup: Setup) -> Verdict:
    """A hook from a source that only Codex reads, such as an administrator's."""
    event = hook["eventName"][:1].upper() + hook["eventName"][1:]
    command, file = hook.get("command") or hook["handlerType"], Path(hook["sourcePath"])
    verdict = Verdict(
        event, command, file, 1, hook["source"], None, hook["matcher"], key, hook["trustStatus"]
    )
    verdict.reasons = [*setup.obstacles, *_trust_findings(verdict, setup)]
    if not hook["enabled"]:
        verdict.reasons.append(
            Finding("hook-disabled", "note", file, 1, "a hook is switched off", "See /hooks.")
        )
    return verdict
