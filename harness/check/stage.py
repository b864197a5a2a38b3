"""Play payloads to handlers in the isolated copy. `run` shares this, so it shows what `check` saw."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ...generator.events import EVENTS
from ...generator.handlers import Handler
from ...generator.matchers import handler_matches
from ..contract import Verdict
from ..isolation.strays import HolderWatch, end_strays
from ..isolation.watch import Activity
from ..isolation.workspace import Workspace
from ..launch import Output, shell_argv
from ..mcp_client import McpServers, server_commands
from ..payloads import Payload
from ..replay import Replayer
from ..replayed_thread import ReplayedThread, new_call_id, new_id
from ..sandbox import Sandbox
from ..sandbox_config import merged_table
from .probes import Probe
from .shims import path_past_shims, windows_path
from .turn import earlier_payloads, patched_files

# Codex waits ten minutes for a handler that sets no timeout. `check` does not.
PATIENCE_SECONDS = 15
# PowerShell on another OS starts more slowly than the hook's timeout was chosen for.
POWERSHELL_START_SECONDS = 15
WORKERS = min(16, (os.cpu_count() or 1) + 2)


@dataclass(frozen=True)
class Outcome:
    handler: Handler
    probe: Probe
    payload: Payload
    output: Output
    verdict: Verdict
    # Children that kept the output open after the command had ended.
    holders: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[object, ...]:
        """What the hook did, leaving out its words."""
        verdict = self.verdict
        kinds = tuple(entry.kind for entry in verdict.entries)
        return verdict.status, kinds, verdict.updated_input is not None, verdict.allowed

    @property
    def fails_closed(self) -> bool:
        """Whether the hook failed, and `onFailure` turned that into a block."""
        return self.handler.blocks_on_failure and bool(self.verdict.cause)

    @property
    def is_silent(self) -> bool:
        return self.shape == ("completed", (), False, False)


@dataclass
class Stage:
    workspace: Workspace
    # Whether to save time in ways that `run` must not: see PATIENCE_SECONDS and path_past_shims.
    hurried: bool = True
    # Handlers that are known to hang, and so are left out of what comes before an event.
    absent: set[Handler] = field(default_factory=set)
    # Whether a hook of an earlier event failed since `begin`.
    earlier_failed: bool = False
    runs: int = 0
    _pretended: dict[str, str] = field(default_factory=dict)
    _servers: McpServers = field(default_factory=McpServers)
    _threads: dict[tuple[bool, bool], ReplayedThread] = field(default_factory=dict)
    _call_id: str = ""
    _fast_path: str | None = None
    _windows_path: str | None = None

    def begin(self, layout: str) -> None:
        """Start a new thread in an untouched copy."""
        self.close()
        self.workspace.enter(layout)
        sandbox = self.workspace.sandbox
        self._servers.commands = lambda: server_commands(merged_table(sandbox, "mcp_servers"), sandbox)
        self._threads, self._call_id, self.earlier_failed = {}, new_call_id(), False
        self._windows_path = None
        if self.hurried and self._fast_path is None:
            self._fast_path = path_past_shims(sandbox)

    def switch_to_powershell(self) -> None:
        """Launch commands as Codex does on Windows, until the next `begin`."""
        if os.name != "nt":
            self._windows_path = windows_path(self.workspace.scratch, self._sandbox().env["PATH"])

    @contextmanager
    def pretending(self, variables: dict[str, str]) -> Iterator[None]:
        """Set variables that Codex does not, to see what a hook would do with them."""
        self._pretended = variables
        yield
        self._pretended = {}

    @property
    def variables(self) -> dict[str, str]:
        return self._sandbox().env

    def close(self) -> None:
        self._servers.close()
        end_strays(self.workspace.scratch)

    def lead_up_to(self, probe: Probe, again: bool = False) -> None:
        """Run the hooks of the events that Codex fires before this one, whose state it may rely on.

        With `again`, the event has fired already, and this prepares its next occurrence.
        """
        version = self.workspace.blueprint.target.version
        wanted = probe.template(version)
        if again and wanted.get("stop_hook_active"):
            return
        new_thread = not again or wanted["hook_event_name"] in ("SessionStart", "SessionEnd")
        if again:
            self._call_id, self._threads = new_call_id(), {} if new_thread else self._threads
            for thread in self._threads.values():
                thread.turn_id = new_id()
        for template in earlier_payloads(wanted, version):
            if template["hook_event_name"] == "SessionStart" and not new_thread:
                continue
            payload = self._fill(template)
            patched_files(payload, self.workspace.sandbox)
            handlers = [each for each in self.matching(payload) if each not in self.absent]
            with ThreadPoolExecutor(WORKERS) as pool:
                futures = [pool.submit(self._run, handler, probe, payload, True) for handler in handlers]
            self.earlier_failed |= any(future.result().verdict.status == "failed" for future in futures)

    def matching(self, payload: Payload) -> list[Handler]:
        return [each for each in self.workspace.blueprint.target.handlers if handler_matches(each, payload)]

    def payload(self, probe: Probe) -> Payload:
        return self._fill(probe.template(self.workspace.blueprint.target.version))

    def play(self, handler: Handler, probes: Sequence[Probe]) -> tuple[list[Outcome], Activity]:
        """Run one handler on several payloads at once, and see which files it touches."""
        return self.play_pairs([(handler, probe) for probe in probes])

    def play_pairs(self, pairs: Sequence[tuple[Handler, Probe]]) -> tuple[list[Outcome], Activity]:
        jobs = [(handler, probe, self.payload(probe)) for handler, probe in pairs]
        created = [patched_files(payload, self.workspace.sandbox) for _, _, payload in jobs]
        self.workspace.activity()
        outcomes = [self._run_watched(*jobs[0])] if len(jobs) == 1 else self._run_many(jobs)
        activity = self.workspace.activity()
        for (_, probe), paths in zip(pairs, created, strict=True):
            # A made-up file, such as an empty package.json, must not confuse the next handler.
            _remove_files(paths if probe.changes else [])
        return outcomes, activity

    def play_together(self, probe: Probe) -> tuple[list[Outcome], frozenset[str]]:
        """Run every matching handler at once, as Codex does. Also returns the files that they wrote."""
        payload = self.payload(probe)
        patched_files(payload, self.workspace.sandbox)
        handlers = self.matching(payload)
        self.workspace.activity()
        with (
            HolderWatch(self.workspace.scratch, kill=False) as watch,
            ThreadPoolExecutor(len(handlers)) as pool,
        ):
            ended = list(pool.map(lambda handler: self._run(handler, probe, payload, False), handlers))
        last = max(ended, key=lambda outcome: outcome.output.duration_ms)
        outcomes = [replace(each, holders=tuple(watch.holders)) if each is last else each for each in ended]
        return outcomes, self.workspace.activity().written

    def play_at_once(self, handlers: Sequence[Handler], probe: Probe, times: int) -> list[Outcome]:
        """Several calls of one kind that overlap, as parallel tool calls and sessions do."""
        jobs: list[tuple[Handler, Probe, Payload]] = []
        for _ in range(times):
            self._call_id = new_call_id()
            jobs += [(handler, probe, self.payload(probe)) for handler in handlers]
        patched_files(jobs[0][2], self.workspace.sandbox)
        with ThreadPoolExecutor(len(jobs)) as pool:
            return list(pool.map(partial(self._run, impatient=self.hurried), *zip(*jobs, strict=True)))

    def trial(
        self, handler: Handler, probe: Probe, layout: str, windows: bool = False
    ) -> tuple[Outcome, Activity]:
        """One run from a clean start, with nothing else going on: what `hookrig run` would show."""
        self.begin(layout)
        self.lead_up_to(probe)
        if windows:
            self.switch_to_powershell()
        outcomes, activity = self.play(handler, [probe])
        return outcomes[0], activity

    def time(self, handler: Handler, probe: Probe) -> Outcome:
        """One run on the user's own PATH, with nothing watching it."""
        payload = self.payload(probe)
        patched_files(payload, self.workspace.sandbox)
        if handler.type == "mcp_tool":
            # Codex starts a server with the thread, so its start is no part of a hook's time.
            self._run(handler, probe, payload, True)
        return replace(self, hurried=False)._run(handler, probe, payload, True)

    def _run_many(self, jobs: list[tuple[Handler, Probe, Payload]]) -> list[Outcome]:
        # One long wait proves the point.
        stuck: set[Handler] = set()

        def run(handler: Handler, probe: Probe, payload: Payload) -> Outcome | None:
            if handler in stuck:
                return None
            outcome = self._run(handler, probe, payload, self.hurried)
            if outcome.output.timed_out and handler.timeout > 3:
                stuck.add(handler)
            return outcome

        with ThreadPoolExecutor(WORKERS) as pool:
            return [outcome for outcome in pool.map(lambda job: run(*job), jobs) if outcome]

    def _run_watched(self, handler: Handler, probe: Probe, payload: Payload) -> Outcome:
        with HolderWatch(self.workspace.scratch, kill=self.hurried) as watch:
            outcome = self._run(handler, probe, payload, self.hurried)
        return replace(outcome, holders=tuple(watch.holders)) if handler.type == "command" else outcome

    def _run(self, handler: Handler, probe: Probe, payload: Payload, impatient: bool) -> Outcome:
        local = self.workspace.localise(handler)
        if impatient and has_default_timeout(handler):
            local = replace(local, timeout=PATIENCE_SECONDS)
        argv: Callable[[Handler], Sequence[str]] = shell_argv
        if self._windows_path:
            local = replace(local, timeout=local.timeout + POWERSHELL_START_SECONDS)
            argv = _powershell_argv
        replayer = Replayer(self._sandbox(), self.workspace.blueprint.target.version, argv, self._servers)
        replayed = replayer.run(local, payload)
        assert replayed.run.output
        self.runs += 1
        return Outcome(handler, probe, payload, replayed.run.output, replayed.verdict)

    def _sandbox(self) -> Sandbox:
        sandbox = self.workspace.sandbox
        path = self._windows_path or (self.hurried and self._fast_path) or sandbox.env.get("PATH", "")
        return replace(sandbox, env=sandbox.env | self._pretended | {"PATH": path})

    def _fill(self, template: Payload) -> Payload:
        ephemeral = template.get("transcript_path", "") is None
        return self._thread(ephemeral, "agent_id" in template).fill(template, self._call_id)

    def _thread(self, ephemeral: bool, is_subagent: bool) -> ReplayedThread:
        if (ephemeral, is_subagent) not in self._threads:
            parent = self._thread(ephemeral, False) if is_subagent else None
            version = self.workspace.blueprint.target.version
            thread = ReplayedThread(self.workspace.sandbox, version, ephemeral, parent)
            thread.log_message("user", "Add a notes file and run the tests.")
            thread.log_message("assistant", "The notes file is in place.")
            self._threads[ephemeral, is_subagent] = thread
        return self._threads[ephemeral, is_subagent]


def has_default_timeout(handler: Handler) -> bool:
    return PATIENCE_SECONDS < handler.timeout == EVENTS[handler.event].default_timeout


def _powershell_argv(handler: Handler) -> Sequence[str]:
    return shell_argv(handler, windows=True)


def _remove_files(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
