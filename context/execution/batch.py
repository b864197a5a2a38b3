"""ctx_batch_execute: run shell commands, index their output for this thread, and answer queries from it."""

import math
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack

from ...hooks.context.excerpts import byte_size, clip, one_line
from ...hooks.context.secrets import mask_secrets
from ..arguments import MAX_INDEXED_MIB, MAX_REPLY_BYTES, MAX_TIMEOUT_MS, BatchExecute, Search
from ..budget import counted, last_bytes, shares
from ..failures import explain
from ..index import searching
from ..index.thread import index_output
from ..tool import Call, ToolError
from .capture import Capture
from .execute import runtime_for, working_folder
from .launchers import jobs_for
from .process import Run
from .report import both_ends, matching_lines, storage_notes
from .script import Script

# Half of the reply is for how the commands ended.
LABELS_BYTES, MAX_LABEL_BYTES, ERRORS_BYTES, MAX_ERROR_BYTES = 1500, 80, 1500, 400
UNINDEXED_MATCH_BYTES = 2000


def batch_execute(arguments: BatchExecute, call: Call) -> str:
    runs = _run_all(arguments, call)
    label_room = min(MAX_LABEL_BYTES, LABELS_BYTES // len(runs))
    labels = [clip(one_line(mask_secrets(command.label)), label_room) for command in arguments.commands]
    streams = {
        f"{stream.name} {label}".rstrip(): stream
        for run, label in zip(runs, labels, strict=True)
        for stream in run.streams.values()
        if stream.characters
    }
    parts = _outcomes(runs, labels, arguments.timeout)
    failed = any(run.failed for run in runs)
    try:
        parts += _findings(streams, arguments, MAX_REPLY_BYTES - byte_size("\n".join([*parts, "", ""])), call)
    except (ToolError, OSError, sqlite3.Error) as error:
        # The commands have run, so how they ended must reach the caller all the same.
        parts, failed = [*parts, f"The output could not be searched. {explain(error)}"], True
    text = clip("\n".join(parts), MAX_REPLY_BYTES)
    if failed:
        raise ToolError(text)
    return text


def _run_all(arguments: BatchExecute, call: Call) -> list[Run]:
    folder = working_folder(arguments.cwd, call)
    name, program = runtime_for("shell", folder)
    serial = arguments.concurrency == 1
    last_moment = time.monotonic() + (arguments.timeout if serial else MAX_TIMEOUT_MS) / 1000
    runs = [Run(call, " ".join(arguments.queries)) for _ in arguments.commands]
    with ExitStack() as stack:
        scripts = [stack.enter_context(Script(program, one.command, folder)) for one in arguments.commands]

        def perform(index: int) -> None:
            deadline = min(last_moment, time.monotonic() + arguments.timeout / 1000)
            try:
                runs[index].perform(jobs_for("shell", name, scripts[index]), deadline)
            except ToolError as error:
                runs[index].obstacle = str(error)
            runs[index].save()
            call.progress(index + 1, len(runs), arguments.commands[index].label)

        _for_each(perform, len(runs), arguments.concurrency)
    return runs


def _for_each(work: Callable[[int], None], count: int, concurrency: int) -> None:
    if concurrency == 1:
        for index in range(count):
            work(index)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(concurrency) as pool:
        list(pool.map(work, range(count)))


def _outcomes(runs: list[Run], labels: list[str], timeout: float) -> list[str]:
    failures = sum(run.failed for run in runs)
    error_room = min(MAX_ERROR_BYTES, ERRORS_BYTES // max(failures, 1))
    lines = [f"{counted(len(runs), 'command')}, {failures} failed. ctx_read takes these run ids."]
    for run, label in zip(runs, labels, strict=True):
        sizes = [
            f"{name} {counted(stream.lines, 'line')}" for name, stream in run.streams.items() if stream.size
        ]
        lines.append(f"{run.id} {label}: {'; '.join([*run.outcome(timeout), *sizes, *storage_notes(run)])}")
        if run.failed and (words := (run.stderr.tail or run.stdout.tail).strip()):
            ending = last_bytes(words.replace("\n", "\n  "), error_room)
            lines.append(f"  {'' if byte_size(ending) < error_room - 3 else '…'}{ending}")
    return lines


def _findings(streams: dict[str, Capture], arguments: BatchExecute, room: int, call: Call) -> list[str]:
    wishes = [stream.size for stream in streams.values()]
    allowed = dict(zip(streams, shares(wishes, MAX_INDEXED_MIB << 20), strict=True))
    cut = {label: stream for label, stream in streams.items() if allowed[label] < stream.size}
    limits = {label: allowed[label] if label in cut else math.inf for label in streams}
    index_output(call, ((label, _text(stream, limits[label])) for label, stream in streams.items()))
    parts = []
    if cut:
        names = clip(", ".join(stream.name for stream in cut.values()), 200)
        parts.append(
            f"truncated: a batch indexes {MAX_INDEXED_MIB} MiB, so only the start of {names} is indexed"
        )
        matchers = {stream.name: stream.matcher() for stream in cut.values()}
        parts += matching_lines(matchers, "matching the queries", min(UNINDEXED_MATCH_BYTES, room // 3))
    room -= byte_size("\n".join([*parts, ""]))
    if not arguments.queries:
        return parts + both_ends(streams, room)
    if arguments.query_scope == "global":
        return [*parts, "", searching.search(Search(arguments.queries), call, room)]
    return [*parts, "", searching.search_output(call, arguments.queries, streams.keys(), room)]


def _text(stream: Capture, limit: float) -> str:
    return "".join(text for _, text in stream.stored_start(limit))
