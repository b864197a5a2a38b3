"""Decide which routes a prompt asks for, and keep the evidence."""

from .passage import Passage, Span
from .pasted import separate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .table import Signal, Table

WEIGHTS = {"explicit": 30, "strong": 6, "pasted": 6, "generic": 6, "medium": 4, "weak": 2, "against": -3}
THRESHOLD = 6
MAX_WEAK_SIGNALS = 2
MAX_HINTS = 3
# Distances in words: for `a + b`, for `a > b`, for the reach of a refusal, and for signals to add up.
NEAR = 12
NEXT = 3
REFUSAL_REACH = 7
WINDOW = 40
MAX_MATCHES_PER_SIGNAL = 8


class Match:
    """One occurrence of a signal. `dropped` says why it does not count, if it does not."""

    def __init__(self, kind: str, spans: list[Span], passage: Passage) -> None:
        self.kind = kind
        self.spans = sorted(spans)
        self.passage = passage
        self.indexes = {index for span in spans for index in range(*span) if passage.words[index] != "^"}
        self.offset = passage.offset[self.spans[0][0]]
        self.dropped = ""

    @property
    def text(self) -> str:
        return " … ".join(filter(None, map(self.passage.quote, self.spans)))


class Verdict:
    """What a prompt says for and against one route."""

    def __init__(self, route: str, hint: str, matches: list[Match]) -> None:
        self.route = route
        self.hint = hint
        self.matches = matches
        self.score = 0
        self.hinted = False


def weigh(prompt: str, cwd: str, table: "Table") -> list[Verdict]:
    """A verdict for each route that has a signal in `prompt`, best first."""
    prose_text, pasted_text = separate(prompt)
    prose = Passage(prose_text, table)
    found = _find_matches(prose, table, pasted=False)
    if pasted_text.strip():
        for route, matches in _find_matches(Passage(pasted_text, table), table, pasted=True).items():
            found.setdefault(route, []).extend(matches)
    language = found.pop("", [])
    refusals = _refusals(language, prose)
    verdicts = {}
    for name, matches in found.items():
        route = table["routes"][name]
        verdict = Verdict(name, route["hint"], [match for match in matches if match.kind != "ignore"])
        _drop_other_senses(verdict.matches, [match for match in matches + language if match.kind == "ignore"])
        _drop_refused(verdict.matches, [] if route["counts_refusals"] else refusals, prose)
        _drop_unmarked(verdict.matches, route["markers"], cwd)
        verdicts[name] = verdict
    return _rank(verdicts, table)


def _find_matches(passage: Passage, table: "Table", pasted: bool) -> dict[str, list[Match]]:
    found: dict[str, list[Match]] = {}
    for number in sorted(number for group in passage.spans for number in table["starts"].get(group, ())):
        signal = table["signals"][number]
        route, kind = signal[:2]
        if (kind == "pasted") == pasted:
            for spans in _occurrences(signal, passage):
                found.setdefault(route, []).append(Match(kind, spans, passage))
    return found


def _occurrences(signal: "Signal", passage: Passage) -> list[list[Span]]:
    _, _, first, links = signal
    chains = [[span] for span in dict.fromkeys(passage.spans[first])]
    for operator, group in links:
        candidates = passage.spans.get(group, [])
        if operator == "-":
            spoilt = {passage.sentence[start] for start, _ in candidates}
            chains = [chain for chain in chains if passage.sentence[chain[0][0]] not in spoilt]
        else:
            chains = [
                [*chain, span]
                for chain in chains
                for span in candidates
                if _joins(chain, operator, span, passage)
            ][: MAX_MATCHES_PER_SIGNAL * 4]
    return chains


def _joins(chain: list[Span], operator: str, span: Span, passage: Passage) -> bool:
    (start, end), (last_start, last_end) = span, chain[-1]
    if passage.sentence[start] != passage.sentence[last_start] and operator != "&":
        return False
    if any(start < used_end and used_start < end for used_start, used_end in chain):
        return False
    gap = passage.offset[start] - passage.offset[last_end]
    if operator == ">":
        return 0 <= gap <= NEXT and passage.clause[start] == passage.clause[last_start]
    return max(gap, passage.offset[last_start] - passage.offset[end]) <= (NEAR if operator == "+" else WINDOW)


def _refusals(language: list[Match], prose: Passage) -> list[tuple[set[int], set[int]]]:
    """The words of each "don't" or "leave it alone", with the words that it reaches."""
    turns = {match.spans[0][0] for match in language if match.kind == "turn"}
    harmless = {index for match in language if match.kind == "no_refusal" for index in match.indexes}
    refusals = []
    for match in language:
        if match.kind not in ("refusal", "late_refusal") or match.indexes & harmless:
            continue
        step, origin = (1, max(match.indexes)) if match.kind == "refusal" else (-1, max(match.indexes))
        reached = set(match.indexes)
        index = origin + step
        while 0 <= index < len(prose.words) and prose.clause[index] == prose.clause[origin]:
            if index in turns or abs(prose.offset[index] - prose.offset[origin]) > REFUSAL_REACH:
                break
            reached.add(index)
            index += step
        refusals.append(({min(match.indexes)}, reached))
    return refusals


def _drop_other_senses(matches: list[Match], ignored: list[Match]) -> None:
    for match in matches:
        for other in ignored:
            # A longer phrase is the better reading: "memory" in "save to memory bank".
            covered = any(other.indexes.issuperset(range(*span)) for span in match.spans)
            if covered and match.kind != "against" and other.passage is match.passage:
                match.dropped = f'another sense: "{other.text}"'


def _drop_refused(matches: list[Match], refusals: list[tuple[set[int], set[int]]], prose: Passage) -> None:
    for match in matches:
        for own_words, reached in refusals:
            if match.passage is prose and match.indexes & reached and not match.indexes & own_words:
                match.dropped = "negated"


def _drop_unmarked(matches: list[Match], markers: list[str], cwd: str) -> None:
    generic = [match for match in matches if match.kind == "generic" and not match.dropped]
    if generic:
        from .markers import has_marker

        if not has_marker(cwd, markers):
            for match in generic:
                match.dropped = "no marker in the repository"


def _rank(verdicts: dict[str, Verdict], table: "Table") -> list[Verdict]:
    # The table lists a route before those that it outranks.
    for name, route in table["routes"].items():
        if name not in verdicts:
            continue
        verdict = verdicts[name]
        verdict.score = _score(verdict.matches)
        if verdict.score >= THRESHOLD:
            for loser in route["outranks"]:
                _claim_words(verdict, verdicts[loser].matches if loser in verdicts else [])
    ranked = sorted(
        (verdict for verdict in verdicts.values() if verdict.matches), key=lambda verdict: -verdict.score
    )
    for verdict in ranked[:MAX_HINTS]:
        verdict.hinted = verdict.score >= THRESHOLD
    return ranked


def _claim_words(winner: Verdict, matches: list[Match]) -> None:
    for own in winner.matches:
        if own.kind != "against" and own.dropped in ("", "counted already"):
            for match in matches:
                if match.passage is own.passage and match.indexes & own.indexes and match.kind != "against":
                    match.dropped = match.dropped or f"part of the {winner.route} request"


def _score(matches: list[Match]) -> int:
    """The best sum of signals that stand near each other. No word counts twice."""
    counted: list[Match] = []
    for match in sorted(matches, key=lambda match: (-WEIGHTS[match.kind], -len(match.indexes))):
        if not match.dropped and any(_repeats(match, earlier) for earlier in counted):
            match.dropped = "counted already"
        if not match.dropped:
            counted.append(match)
    sums = [0]
    for centre in counted:
        if centre.kind != "against":
            kinds = [match.kind for match in counted if _adds_to(centre, match)]
            surplus = max(0, kinds.count("weak") - MAX_WEAK_SIGNALS) * WEIGHTS["weak"]
            sums.append(sum(WEIGHTS[kind] for kind in kinds) - surplus)
    return max(sums)


def _repeats(match: Match, earlier: Match) -> bool:
    if (match.kind == "against") != (earlier.kind == "against") or match.passage is not earlier.passage:
        return False
    return bool(match.indexes & earlier.indexes) or match.text.lower() == earlier.text.lower()


def _adds_to(centre: Match, match: Match) -> bool:
    if match.passage is not centre.passage:
        return True
    return abs(match.offset - centre.offset) <= (NEAR if match.kind == "against" else WINDOW)
