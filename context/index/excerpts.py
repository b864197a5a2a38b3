"""Choose the best pieces that fit a reply, and write them as hits."""

import re
import textwrap
import time
from itertools import groupby

from .passages import CODE, TITLE_SEPARATOR
from .ranking import Match

# A piece must score this share of the best one's score.
WORTH_SHOWING = 0.6
_RULE = re.compile(r"([-=~^*+_─])\1{7,}")
_PADDING = re.compile(r"(?<=\S)[ \xa0]{3,}")


def _follows(match: Match, before: Match) -> bool:
    if match.key == before.key:
        return not match.passage.text[before.piece.end : match.piece.start].strip()
    ends_passage = not before.passage.text[before.piece.end :].strip()
    return match.key == before.key + 1 and ends_passage and not match.piece.start and not match.passage.opens


def _runs(matches: list[Match]) -> list[list[Match]]:
    """The pieces of one source, in order, with those that touch joined."""
    runs: list[list[Match]] = []
    for match in sorted(matches, key=lambda match: (match.key, match.piece.start)):
        if runs and _follows(match, runs[-1][-1]):
            runs[-1].append(match)
        else:
            runs.append([match])
    return runs


def _text(match: Match) -> str:
    return match.passage.text[match.piece.start : match.piece.end]


def _tidied(text: str, match: Match) -> str:
    if match.piece.content != CODE:
        text = _PADDING.sub("  ", _RULE.sub(r"\1\1\1", text))
    return text


def _excerpt(run: list[Match]) -> str:
    first = run[0]
    before = first.passage.text[: first.piece.start]
    raw = "".join(map(_text, run))
    line = first.passage.line + before.count("\n") + raw[: len(raw) - len(raw.lstrip())].count("\n")
    last = line + raw.strip().count("\n")
    # A piece that starts within a line is given that line's indentation, for the lines below to lose.
    partial = before[before.rfind("\n") + 1 :]
    text = partial[: len(partial) - len(partial.lstrip())] + "".join(
        _tidied(_text(each), each) for each in run
    )
    name = first.passage.title.rpartition(TITLE_SEPARATOR)[2][:50]
    heading = f" {name}" if name and name not in raw[: len(name) + 40] else ""
    return f"L{line}{f'-{last}' * (last > line)}{heading}:\n{textwrap.dedent(text).strip(chr(10)).rstrip()}"


def _hits(chosen: list[Match], limit: int) -> list[list[list[Match]]]:
    """One hit for each source. While there are fewer than `limit`, a source's sections get hits of their own."""
    by_source: dict[int, list[Match]] = {}
    for match in chosen:
        by_source.setdefault(match.key - (match.key % (1 << 40)) + match.source.first, []).append(match)
    hits = [sorted(_runs(matches), key=_score, reverse=True) for matches in by_source.values()]
    while len(hits) < limit and (divisible := [hit for hit in hits if len(hit) > 1]):
        hit = max(divisible, key=lambda hit: _score(hit[1]))
        hits.append([hit.pop(1)])
    return sorted(hits, key=lambda hit: _score(hit[0]), reverse=True)


def _score(run: list[Match]) -> float:
    return max(match.score for match in run)


def write(chosen: list[Match], limit: int, timeline: bool) -> str:
    hits = _hits(chosen, limit)
    if timeline:
        hits.sort(key=lambda hit: (hit[0][0].source.time, hit[0][0].key))
    parts = []
    for number, hit in enumerate(hits, 1):
        source = hit[0][0].source
        dated = timeline or source.kind == "journal"
        when = time.strftime(", %Y-%m-%d %H:%M:%S", time.localtime(source.time)) if dated else ""
        parts.append(f"[{number}] {source.label} (excerpt{when})\n" + "\n".join(map(_excerpt, hit)))
    return "\n\n".join(parts)


def choose(matches: list[Match], limit: int, budget: int) -> list[Match]:
    chosen: list[Match] = []
    seen: set[str] = set()
    sources: set[str] = set()
    for match in matches:
        if match.score < WORTH_SHOWING * matches[0].score or budget < 60:
            break
        gist = " ".join(_text(match).split())
        label = match.source.label
        if gist in seen or (label not in sources and len(sources) == limit):
            continue
        cost = len(gist.encode()) + 4
        if not any(_follows(match, other) or _follows(other, match) for other in chosen):
            cost += 30
        if label not in sources:
            cost += len(label) + 16
        if cost <= budget:
            budget -= cost
            chosen.append(match)
            seen.add(gist)
            sources.add(label)
    return chosen
