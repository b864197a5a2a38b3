"""Choose the best pieces that fit a reply, and write them as hits."""

import textwrap
import time
from functools import lru_cache

from ...hooks.context.excerpts import clip
from ..patterns import lazy
from .passages import CODE
from .ranking import Match

# Pieces that touch, in the order of their source.
Run = list[Match]

_RULES = [character * 8 for character in "-=~^─"]
_RULE = lazy(r"([-=~^─])\1{7,}")
_PADDING = lazy(r"   (?<=\S   ) *")
# Manuals that were converted to text indent with no-break spaces, which take two bytes each.
_INDENT = lazy(r"(?m)^[ \xa0]+")
_NAME_BYTES = 40


def _follows(match: Match, before: Match) -> bool:
    if match.key == before.key:
        return match.start == before.end
    ends_passage = before.end == len(before.passage.text)
    return (
        match.key == before.key + 1
        and ends_passage
        and not match.start
        and not match.passage.opens
        and match.source is before.source
    )


def _score(run: Run) -> float:
    return max(match.score for match in run)


def _runs(matches: list[Match]) -> list[Run]:
    runs: list[Run] = []
    for match in sorted(matches, key=lambda match: (match.key, match.start)):
        if runs and _follows(match, runs[-1][-1]):
            runs[-1].append(match)
        else:
            runs.append([match])
    return sorted(runs, key=_score, reverse=True)


def _tidied(match: Match) -> str:
    """Prose without the padding of its tables and the length of its rules."""
    if match.content == CODE:
        return match.text
    text = match.text
    # Looking for a few strings is several times quicker than the pattern.
    if any(map(text.__contains__, _RULES)):
        text = _RULE.sub(lambda rule: rule[0][:3], text)
    return _PADDING.sub("  ", text) if text.lstrip().startswith(("|", "+-")) else text


def _name(match: Match) -> str:
    return _shortened(match.passage.name)


@lru_cache(64)
def _shortened(name: str) -> str:
    start = name.encode()[:_NAME_BYTES].decode(errors="ignore")
    return (start if start == name else start.rpartition(" ")[0] or start).strip()


def _excerpt(run: Run, last_name: str) -> str:
    first = run[0]
    before = first.passage.text[: first.start]
    # A piece that starts within a line is given that line's indentation, for the lines below to lose.
    line_so_far = before[before.rfind("\n") + 1 :]
    text = line_so_far[: len(line_so_far) - len(line_so_far.lstrip())] + "".join(map(_tidied, run))
    if "\xa0" in text and first.content != CODE:
        text = _INDENT.sub(lambda indent: " " * len(indent[0]), text)
    blank = text[: len(text) - len(text.lstrip())].rfind("\n") + 1
    line = first.passage.line + before.count("\n") + text.count("\n", 0, blank)
    text = text[blank:].rstrip()
    last = line + text.count("\n")
    name = _name(first)
    heading = "" if name == last_name or name in text[: len(name) + 40] else f" {name}"
    lines = f"L{line}-{last}" if last > line else f"L{line}"
    return f"{lines}{heading}:\n{textwrap.dedent(text) if text[:1].isspace() else text}"


def _by_section(hit: list[Run]) -> list[Run]:
    """The best section first, and within a section the order of the text."""
    names = [_name(run[0]) for run in hit]
    return sorted(hit, key=lambda run: (names.index(_name(run[0])), run[0].key, run[0].start))


def _hits(chosen: list[Match], limit: int) -> list[list[Run]]:
    """One hit for each source. While there are fewer than `limit`, the next best excerpts get their own."""
    by_source: dict[int, list[Match]] = {}
    for match in chosen:
        by_source.setdefault(id(match.source), []).append(match)
    hits = list(map(_runs, by_source.values()))
    while len(hits) < limit and (divisible := [hit for hit in hits if len(hit) > 1]):
        hits.append([max(divisible, key=lambda hit: _score(hit[1])).pop(1)])
    return sorted(hits, key=lambda hit: _score(hit[0]), reverse=True)


def _written(chosen: list[Match], limit: int, timeline: bool) -> str:
    hits = _hits(chosen, limit)
    if timeline:
        hits = [sorted(hit, key=lambda run: (run[0].key, run[0].start)) for hit in hits]
        hits.sort(key=lambda hit: (hit[0][0].source.time, hit[0][0].key, hit[0][0].start))
    else:
        hits = list(map(_by_section, hits))
    parts = []
    for number, hit in enumerate(hits, 1):
        source = hit[0][0].source
        is_dated = timeline or source.kind == "journal"
        when = time.strftime(", %Y-%m-%d %H:%M:%S", time.localtime(source.time)) if is_dated else ""
        excerpts = map(_excerpt, hit, ["", *(_name(run[0]) for run in hit)])
        parts.append(f"[{number}] {source.label} (excerpt{when})\n" + "\n".join(excerpts))
    return "\n\n".join(parts)


def _chosen(matches: list[Match], limit: int, budget: int) -> list[Match]:
    """The best pieces that, by estimate, fit."""
    chosen: list[Match] = []
    seen: set[str] = set()
    names: set[str] = set()
    sources: set[int] = set()
    edges: set[tuple[int, int]] = set()
    for place, match in enumerate(matches):
        if chosen and match.end - match.start > 2 * budget:
            continue
        is_new_source = id(match.source) not in sources
        gist = " ".join(match.text.split())
        its_edges = {(match.key, match.start), (match.key, match.end)}
        cost = len(gist.encode()) + 2 * match.text.count("\n")
        cost += 13 if edges.isdisjoint(its_edges) else 0
        cost += 0 if (name := _name(match)) in names else len(name.encode())
        cost += 16 + len(match.source.label.encode()) if is_new_source else 0
        if (
            gist
            and (gist not in seen or (place < limit and is_new_source))
            and (cost <= budget or not chosen)
        ):
            budget -= cost
            chosen.append(match)
            seen.add(gist)
            names.add(name)
            sources.add(id(match.source))
            edges |= its_edges
        if budget < 60:
            break
    return chosen


def write_hits(matches: list[Match], limit: int, budget: int, *, timeline: bool) -> str:
    """At most `limit` hits in at most `budget` bytes, from pieces that come best first."""
    chosen = _chosen(matches, limit, budget)
    while (excess := len((reply := _written(chosen, limit, timeline)).encode()) - budget) > 0 and chosen[1:]:
        while excess > 0 and chosen[1:]:
            excess -= len(chosen.pop().text.encode())
    return clip(reply, budget)
