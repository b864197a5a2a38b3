"""ctx_read: page through a stored run, an indexed source or the journal by lines, or filter it."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from ..hooks.context.excerpts import byte_size, clip, lower_in_place
from ..hooks.context.history import read_journal
from .arguments import MAX_REPLY_BYTES, Read
from .budget import counted, first_bytes
from .execution import runs
from .execution.intent import window
from .execution.runs import Block
from .tool import Call, ToolError

# The heading and the closing advice.
FRAME_BYTES = 450
ROOM = MAX_REPLY_BYTES - FRAME_BYTES

# A line's number, the offset at which this piece of it starts, and the piece.
Piece = tuple[int, int, str]


def read(arguments: Read, call: Call) -> str:
    label, blocks = _open(arguments.source, call)
    total = _count_lines(blocks())
    start = max(1, total + arguments.start + 1 if arguments.start < 0 else arguments.start)
    heading = f"{clip(label, 200)}: {counted(total, 'line')}"
    if start > max(total, 1):
        raise ToolError(f"{heading}, so `start` {start} is past the end.")
    if arguments.end and arguments.end < start:
        raise ToolError(f"`end` {arguments.end} comes before `start` {start}.")
    pieces = _pieces(blocks(), start, arguments.end or total, call)
    if not arguments.match:
        return "\n".join([heading, *_page(pieces, start, arguments.column - 1)])
    needles = [needle for needle in lower_in_place(arguments.match).split("|") if needle] or ["|"]
    if not arguments.context:
        promising = (
            block for block in blocks() if _first_match(block[1], needles) >= 0 or block[1][-1] != "\n"
        )
        pieces = _pieces(promising, start, arguments.end or total, call)
    found = _filter(pieces, needles, arguments.context)
    return "\n".join([heading, *(found or ["No line matches. `match` is plain text, not a pattern."])])


def _open(source: str, call: Call) -> tuple[str, Callable[[], Iterable[Block]]]:
    if call.thread and (named := runs.SOURCE.fullmatch(source)):
        return _open_run(named, call.thread)
    if call.thread and source == "journal":
        label, text = source, _journal_text(call.thread)
    else:
        from .index.sources import read_source

        label, text = read_source(call, source)
    return label, lambda: runs.blocks_of(text)


def _journal_text(thread: str) -> str:
    return "".join(
        f"[{entry.kind}, {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(entry.time))}]\n{entry.text}\n"
        for entry in read_journal(thread).entries
    )


def _open_run(named: re.Match[str], thread: str) -> tuple[str, Callable[[], Iterable[Block]]]:
    stdout, stderr = (runs.runs_path(thread) / name for name in (named[1], f"{named[1]}.stderr"))
    if not stdout.exists():
        raise ToolError(
            f"This thread has no stored run {named[1]}. Runs belong to one thread, until it is purged."
        )
    if named[2] and not stderr.exists():
        return stderr.name, list
    path = stderr if named[2] or (stderr.exists() and not stdout.stat().st_size) else stdout
    label = (
        f'{path.name} (its stderr is "{stderr.name}")' if path == stdout and stderr.exists() else path.name
    )
    return label, lambda: runs.stored_blocks(path)


def _count_lines(blocks: Iterable[Block]) -> int:
    return sum(line + text.count("\n") - text.endswith("\n") for line, text in deque(blocks, maxlen=1))


def _pieces(blocks: Iterable[Block], start: int, end: int, call: Call) -> Iterator[Piece]:
    """The lines from `start` to `end`. One that spans several blocks comes in several pieces."""
    previous = offset = 0
    for first, text in blocks:
        call.check_cancelled()
        if first + text.count("\n") < start:
            continue
        for number, line in enumerate(text.removesuffix("\n").split("\n"), first):
            if number > end:
                return
            offset = offset if number == previous else 0
            if number >= start:
                yield number, offset, line
            previous, offset = number, offset + len(line)


def _page(pieces: Iterable[Piece], start: int, column: int) -> list[str]:
    shown: list[str] = []
    room, previous = ROOM, start - 1
    for number, offset, text in pieces:
        if number == start and column > offset:
            if column >= offset + len(text):
                previous = number
                continue
            text, offset = text[column - offset :], column
        if number > previous + 1:
            shown.append(f"[lines {previous + 1}-{number - 1} were over the cap, and not stored]")
        label, previous = f"{number}: {'…' if offset else ''}", number
        if byte_size(text) + len(label) < room:
            shown.append(label + text)
            room -= byte_size(shown[-1]) + 1
        elif room < ROOM // 2 and not offset:
            return [*shown, f"[more: start={number}]"]
        else:
            part = first_bytes(text, room - len(label))
            return [*shown, f"{label}{part}…", f"[more: start={number} column={offset + len(part) + 1}]"]
    return shown


def _first_match(text: str, needles: list[str]) -> int:
    lowered = lower_in_place(text)
    return min((at for needle in needles if (at := lowered.find(needle)) >= 0), default=-1)


def _filter(pieces: Iterable[Piece], needles: list[str], context: int) -> list[str]:
    """As grep prints it: `7: a match`, and `8- a line beside one`."""
    shown: list[str] = []
    before: deque[tuple[int, str]] = deque(maxlen=context)
    room, after = ROOM, 0
    for number, offset, text in pieces:
        if (at := _first_match(text, needles)) >= 0:
            excerpt = window(text, at)
            place = f" [column {offset + at + 1}]" if excerpt != text else ""
            lines = [f"{near}- {window(line, 0)}" for near, line in before] + [f"{number}: {excerpt}{place}"]
            before.clear()
            after = context
        elif after:
            lines, after = [f"{number}- {window(text, 0)}"], after - 1
        else:
            before.append((number, text))
            continue
        # The first match is shown even where its context has to give way, so that paging always advances.
        while not shown and byte_size("\n".join(lines)) >= room:
            del lines[0]
        if (room := room - byte_size("\n".join(lines)) - 1) < 0:
            return [*shown, f"[more: start={number}]"]
        shown += lines
    return shown
