"""Put doctor's checks together."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...generator.codex_config import CodexHome, table
from ...generator.events import PINNED_VERSION, Version, format_version
from ...generator.ownership import is_our_server
from ...generator.server_entry import SERVER
from ...hooks.packs import PACKS
from ..codex_binary import codex_version, find_codex
from ..errors import HarnessError
from ..findings import Finding
from ..sandbox import Sandbox, create_sandbox
from .codex_view import Listing, ask_codex
from .duplicates import duplicate_findings
from .reinstall import install_line
from .server import ServerCheck, check_server
from .sources import Setup, broken_links, read_setup, rejections
from .verdicts import Verdict, judge_hooks


@dataclass
class CodexCheck:
    path: Path | None = None
    version: Version | None = None
    # Whether the verdicts rest on Codex's own `hooks/list`, and not only on hookrig's reading.
    consulted: bool = False


@dataclass
class Diagnosis:
    setup: Setup
    codex: CodexCheck
    hooks: list[Verdict] = field(default_factory=list)
    server: ServerCheck | None = None
    findings: list[Finding] = field(default_factory=list)


def diagnose(
    home: CodexHome, cwd: Path, asked_packs: Collection[str], chosen_codex: Path | None
) -> Diagnosis:
    """With no `asked_packs`, both packs are covered and neither has to be installed."""
    codex, findings = _check_codex(home, chosen_codex)
    setup = read_setup(home, cwd, max(codex.version or (), PINNED_VERSION))
    diagnosis = Diagnosis(setup, codex, findings=findings)
    packs = asked_packs or PACKS
    with tempfile.TemporaryDirectory(prefix="hookrig-", ignore_cleanup_errors=True) as folder:
        sandbox = create_sandbox(Path(folder))
        verdicts = judge_hooks(setup, _listing(diagnosis, sandbox))
        diagnosis.hooks = [hook for hook in verdicts if hook.owner is None or hook.owner.pack in packs]
        installed = {hook.owner.pack for hook in diagnosis.hooks if hook.owner and hook.owner.hook}
        has_server = "context" in packs and is_our_server(table(setup.config, *SERVER))
        if (has_server or "context" in installed) and not (setup.config_file and setup.config_file.dropped):
            diagnosis.server, server_findings = check_server(setup, sandbox)
            findings += server_findings
    expected = {*asked_packs, "context"} if has_server else set(asked_packs)
    findings += [_not_installed(setup, pack) for pack in PACKS if pack in expected - installed]
    findings += _hook_findings(setup, diagnosis.hooks)
    diagnosis.findings = list(dict.fromkeys(findings))
    return diagnosis


def _check_codex(home: CodexHome, chosen: Path | None) -> tuple[CodexCheck, list[Finding]]:
    named = chosen or os.environ.get("HOOKRIG_CODEX")
    codex = CodexCheck()
    try:
        # The Codex that the user runs matters here, more than the pinned one.
        codex.path = find_codex(named or shutil.which("codex"))
        codex.version = codex_version(codex.path)
    except HarnessError as error:
        if named:
            raise
        message = f"Codex was not asked, so these verdicts rest on the files alone ({error})"
        return codex, [Finding("no-codex", "note", home.path, 1, message, "Name a binary with --codex.")]
    if codex.version < PINNED_VERSION:
        message = f"Codex {format_version(codex.version)} lacks events and replies that hooks rely on"
        fix = f"Upgrade to {format_version(PINNED_VERSION)} or later."
        return codex, [Finding("codex-too-old", "error", codex.path, 1, message, fix)]
    return codex, []


def _listing(diagnosis: Diagnosis, sandbox: Sandbox) -> Listing | None:
    codex, setup = diagnosis.codex, diagnosis.setup
    refused = any(obstacle.rule != "hooks-disabled" for obstacle in setup.obstacles)
    if not codex.path or (codex.version or ()) < PINNED_VERSION or refused:
        return None
    try:
        listing = ask_codex(codex.path, setup, sandbox)
    except HarnessError as error:
        message, fix = "Codex fails with these settings", "Correct what it reports."
        finding = Finding("codex-fails", "error", setup.home.config_file, 1, message, fix, detail=str(error))
        setup.obstacles.append(finding)
        return None
    codex.consulted = True
    return listing


def _not_installed(setup: Setup, pack: str) -> Finding:
    message, fix = f"the {pack} pack's hooks are not installed", f"Run: {install_line(setup, pack)}"
    return Finding("not-installed", "error", setup.home.hooks_file, 1, message, fix)


def _hook_findings(setup: Setup, hooks: list[Verdict]) -> Iterator[Finding]:
    yield from setup.obstacles
    yield from broken_links(setup)
    for source in setup.sources:
        if not (source.plugin and source.obstacle):
            for file in source.target.files:
                yield from rejections(file)
    for hook in hooks:
        yield from (*hook.reasons, *hook.cautions)
    yield from duplicate_findings(hooks, setup)
