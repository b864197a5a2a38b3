"""Put a run's output into a reply of bounded size."""

from ...hooks.context.excerpts import byte_size
from ..arguments import MAX_REPLY_BYTES, MAX_STORED_MIB
from ..budget import counted, first_bytes, last_bytes, shares
from ..failures import explain
from .capture import Capture
from .intent import Line, Matcher
from .process import Run

# Whoever gives an intent wants the matching lines, unless the whole output costs little more.
WHOLE_DESPITE_INTENT_BYTES = 4000
MATCH_BYTES = 4500
ENDS_BYTES, ENDS_BESIDE_MATCHES_BYTES = 6000, 1600
# A section's heading and the mark of its gap.
FRAME_BYTES = 90
FAILURE_SEARCH_BYTES = 16 << 20


def report(run: Run, facts: list[str], intent: str) -> str:
    streams = {label: stream for label, stream in run.streams.items() if stream.characters}
    whole = "\n".join([*facts, *(_section(label, stream.head) for label, stream in streams.items())])
    complete = all(stream.characters == len(stream.head) for stream in streams.values())
    if complete and byte_size(whole) <= MAX_REPLY_BYTES:
        narrows = intent and byte_size(whole) > WHOLE_DESPITE_INTENT_BYTES
        if not (narrows and any(stream.matcher().best()[1] for stream in streams.values())):
            return whole if streams else f"{whole}\n(no output)"
    run.save()
    return _excerpt(run, streams, [*facts, _truncation(streams), *storage_notes(run)], intent)


def _excerpt(run: Run, streams: dict[str, Capture], facts: list[str], intent: str) -> str:
    if intent:
        matchers = {label: stream.matcher() for label, stream in streams.items()}
    else:
        matchers = {label: _failures(stream) for label, stream in streams.items() if run.failed}
    matches = matching_lines(
        matchers, "matching the intent" if intent else "that mention failure", MATCH_BYTES
    )
    if intent and not matches:
        facts.append("no line matches the intent")
    room = MAX_REPLY_BYTES - byte_size("\n".join([*facts, *matches, ""]))
    wanted = ENDS_BESIDE_MATCHES_BYTES if intent and matches else ENDS_BYTES
    return "\n".join([*facts, *matches, *both_ends(streams, min(room, wanted))])


def _section(heading: str, text: str) -> str:
    return f"--- {heading} ---\n{text.removesuffix(chr(10))}"


def _truncation(streams: dict[str, Capture]) -> str:
    sources = "; ".join(
        f'{label} ({counted(stream.lines, "line")}, {counted(stream.size, "byte")}) is source "{stream.name}"'
        for label, stream in streams.items()
    )
    return f"truncated: read the rest with ctx_read. {sources}"


def storage_notes(run: Run) -> list[str]:
    notes = []
    for label, stream in run.streams.items():
        if stream.fault:
            notes.append(f"{label} was not stored in full. {first_bytes(explain(stream.fault), 400)}")
        elif stream.dropped:
            first, last = stream.dropped
            notes.append(
                f"{label} is over the cap of {MAX_STORED_MIB} MiB: lines {first}-{last} were not stored"
            )
    return notes


def _failures(stream: Capture) -> Matcher:
    """Why a run failed is wanted even when nobody asked."""
    matcher = Matcher("failures")
    if stream.characters > ENDS_BYTES // 2 and not stream.fault:
        for block in stream.stored_start(FAILURE_SEARCH_BYTES):
            matcher.feed(*block)
    return matcher


def matching_lines(matchers: dict[str, Matcher], description: str, room: int) -> list[str]:
    """A section for each stream that has matching lines, the best that fit, in the stream's order."""
    found = {label: best for label, matcher in matchers.items() if (best := matcher.best())[0]}
    wishes = [sum(byte_size(text) + 12 for _, text in lines) + FRAME_BYTES for lines, _ in found.values()]
    sections = []
    for (label, (lines, count)), share in zip(found.items(), shares(wishes, room), strict=True):
        if shown := _fitting(lines, share - FRAME_BYTES):
            amount = f" ({len(shown)} of at least {count:,})" if len(shown) < count else ""
            body = "\n".join(f"{number}: {text}" for number, text in sorted(shown))
            sections.append(_section(f"{label} lines {description}{amount}", body))
    return sections


def _fitting(lines: list[Line], room: int) -> list[Line]:
    shown = []
    for number, text in lines:
        room -= byte_size(f"{number}: {text}\n")
        if room < 0:
            break
        shown.append((number, text))
    return shown


def both_ends(streams: dict[str, Capture], room: int) -> list[str]:
    """A section for each stream: all of it if that fits, else its start and its end."""
    frames = sum(byte_size(label) + FRAME_BYTES for label in streams)
    wishes = [max(stream.characters, byte_size(stream.head)) for stream in streams.values()]
    return [
        _section(label, stream.head if share == wish else _ends(stream, share))
        for (label, stream), wish, share in zip(
            streams.items(), wishes, shares(wishes, room - frames), strict=True
        )
    ]


def _ends(stream: Capture, room: int) -> str:
    # Verdicts and tracebacks come last, so the end gets more.
    head = first_bytes(stream.head, room * 2 // 5)
    tail = last_bytes(stream.tail, room - byte_size(head)).removesuffix("\n")
    # Whole lines, unless that would give up most of the room.
    if (cut := head.rfind("\n") + 1) > len(head) // 2:
        head = head[:cut]
    split_line = not 0 <= (cut := tail.find("\n")) < len(tail) // 2
    tail = tail if split_line else tail[cut + 1 :]
    first = head.count("\n") + 1
    last = stream.lines - tail.count("\n") - (not split_line)
    return "\n".join([head.removesuffix("\n"), f"[… cut within lines {first}-{last} …]", tail])
