"""Decide which routes a prompt asks for, and keep the evidence."""

from .grammar import Grammar
from .passage import Passage
from .pasted import separate
from .signals import REACH, Match, find_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .table import Table

WEIGHTS = {
    "explicit": 30,
    "strong": 6,
    "generic": 6,
    "pasted": 6,
    "medium": 4,
    "weak": 2,
    "covers": 0,
    "against": -3,
}
THRESHOLD = 6
LOW_THRESHOLD = 4
MAX_WEAK_SIGNALS = 2
MAX_HINTS = 3
REPEATED = "counted already"


class Verdict:
    """What a prompt says for and against one route."""

    def __init__(self, route: str, hint: str, matches: list[Match]) -> None:
        self.route = route
        self.hint = hint
        self.matches = matches
        self.score = 0
        self.hinted = False

    def evidence(self) -> list[Match]:
        return [
            match for match in self.matches if match.kind != "against" and match.dropped in ("", REPEATED)
        ]


def weigh(prompt: str, cwd: str, table: "Table") -> list[Verdict]:
    """A verdict for each route that has a signal in `prompt`, best first."""
    prose, pasted = (Passage(text, table) for text in separate(prompt))
    found: dict[str, list[Match]] = {}
    for name, match in find_matches(prose, table, pasted=False) + find_matches(pasted, table, pasted=True):
        found.setdefault(name, []).append(match)
    grammar = Grammar(prose, found.get("", []))
    verdicts: list[Verdict] = []
    # The table lists a route before those that it outranks.
    for name, route in table["routes"].items():
        verdict = Verdict(name, route["hint"], grammar.drop_other_senses(found.get(name, [])))
        if not route["counts_refusals"]:
            grammar.drop_refused(verdict.matches)
        for winner in verdicts:
            if winner.score >= THRESHOLD and name in table["routes"][winner.route]["outranks"]:
                _drop_claimed(verdict, winner, grammar)
        _drop_unmarked(verdict, route["markers"], cwd)
        verdict.score = _score(verdict.matches)
        if any(WEIGHTS[match.kind] > 0 for match in verdict.matches):
            verdicts.append(verdict)
    verdicts.sort(key=lambda verdict: -verdict.score)
    _choose(verdicts, grammar)
    return verdicts


def _choose(ranked: list[Verdict], grammar: Grammar) -> None:
    if not ranked:
        return
    best, *others = ranked
    # Nearly every prompt that needs no hint reads as plain coding work. Any other gets the benefit of the doubt.
    best.hinted = best.score >= (THRESHOLD if grammar.is_ordinary(best.evidence()) else LOW_THRESHOLD)
    # The words around one request often brush a second route, so that one needs a clear signal of its own.
    clear = [other for other in others if any(WEIGHTS[match.kind] >= THRESHOLD for match in other.evidence())]
    for verdict in clear[: MAX_HINTS - 1]:
        verdict.hinted = verdict.score >= THRESHOLD


def _drop_claimed(loser: Verdict, winner: Verdict, grammar: Grammar) -> None:
    """In "review this commit" the commit is only what gets reviewed."""
    evidence = [match for match in winner.evidence() if match.kind not in ("pasted", "weak")]
    words = {
        index for match in evidence if match.kind == "covers" or not match.dropped for index in match.indexes
    }
    requests = {
        part
        for match in evidence
        if not match.dropped and match.kind != "covers"
        for part in grammar.requests(match)
    }
    for match in loser.evidence():
        own = grammar.requests(match)
        if match.kind != "explicit" and (own <= requests or match.indexes & words):
            match.dropped = f"part of the {winner.route} request"


def _drop_unmarked(verdict: Verdict, markers: list[str], cwd: str) -> None:
    generic = [match for match in verdict.evidence() if match.kind == "generic"]
    if generic:
        from .markers import has_marker

        for match in [] if has_marker(cwd, markers) else generic:
            match.dropped = "no marker in the repository"


def _score(matches: list[Match]) -> int:
    """The best sum of signals that stand near each other. No word counts twice, nor does a weak signal."""
    counted: list[Match] = []
    used: set[object] = set()
    for match in sorted(matches, key=lambda match: (-WEIGHTS[match.kind], -len(match.indexes))):
        if match.dropped:
            continue
        side = match.kind if match.kind in ("against", "pasted") else ""
        claims = {(side, part) for part in (match.text.lower(), *match.indexes)}
        if match.kind == "weak":
            claims.add(("signal", match.signal))
        if claims & used:
            match.dropped = REPEATED
        else:
            used |= claims
            counted.append(match)
    return max((_sum_around(centre, counted) for centre in counted if centre.kind != "against"), default=0)


def _sum_around(centre: Match, counted: list[Match]) -> int:
    kinds = [
        match.kind
        for match in counted
        if match.passage is not centre.passage
        or abs(match.offset - centre.offset) <= REACH["+" if match.kind == "against" else "&"]
    ]
    surplus = max(0, kinds.count("weak") - MAX_WEAK_SIGNALS)
    return sum(WEIGHTS[kind] for kind in kinds) - surplus * WEIGHTS["weak"]
