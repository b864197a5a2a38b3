"""Decide which routes a prompt asks for, and keep the evidence."""

from .grammar import Grammar
from .likeness import NO_ROUTE, likeness
from .passage import Passage
from .pasted import separate
from .signals import REACH, Match, find_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .table import Route, Table

WEIGHTS = {
    "explicit": 8,
    "strong": 6,
    "generic": 6,
    "pasted": 6,
    "medium": 4,
    "weak": 2,
    "covers": 0,
    "against": -3,
}
THRESHOLD = 6
# Each of these that the linear model's probability reaches is worth a weak signal. They come from
# cross-validation on prompts that no signal was written for.
LIKENESS_STEPS = (0.45, 0.7, 0.85)
# What it takes off when a route is this unlikely, and needing no hint is this likely.
DOUBT_POINTS = -4
UNLIKELY = 0.1
LIKELY = 0.75
MAX_DOUBTED_REQUESTS = 2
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
        # The linear model's part of the score.
        self.likeness = 0
        self.hinted = False

    def has_support(self) -> bool:
        return self.likeness > 0 or any(WEIGHTS[match.kind] > 0 for match in self.matches)

    def is_explicit(self) -> bool:
        return any(match.kind == "explicit" for match in self.evidence())

    def has_clear_signal(self) -> bool:
        return any(map(_is_clear, self.evidence()))

    def evidence(self) -> list[Match]:
        return [
            match for match in self.matches if match.kind != "against" and match.dropped in ("", REPEATED)
        ]


def _is_clear(match: Match) -> bool:
    return WEIGHTS[match.kind] >= THRESHOLD


def weigh(prompt: str, cwd: str, table: "Table") -> list[Verdict]:
    """A verdict for each route that anything in `prompt` speaks for, best first."""
    routes = table["routes"]
    verdicts, grammar = gather(prompt, table)
    named = [
        verdict.route for verdict in verdicts if routes[verdict.route]["markers"] and verdict.is_explicit()
    ]
    # The table lists a route before those that it outranks.
    for verdict in verdicts:
        for winner in verdicts:
            is_outranked = winner.score >= THRESHOLD and verdict.route in routes[winner.route]["outranks"]
            if is_outranked and verdict.route not in named:
                _drop_claimed(verdict, winner, grammar)
        _drop_generic(verdict, named, routes[verdict.route]["markers"], cwd)
        verdict.score = _score(verdict.matches, grammar)
    chances = likeness(grammar.prose, grammar.refused, table)
    for verdict in verdicts:
        verdict.likeness = _likeness_points(verdict, chances, routes[verdict.route], grammar)
        verdict.score += verdict.likeness
    ranked = sorted(
        filter(Verdict.has_support, verdicts),
        key=lambda verdict: (verdict.route not in named, -verdict.score),
    )
    _choose(ranked)
    return ranked


def gather(prompt: str, table: "Table") -> tuple[list[Verdict], Grammar]:
    """An unscored verdict for every route, in the table's order, and the prompt's grammar."""
    typed, set_aside = separate(prompt)
    prose, pasted = Passage(typed, table), Passage(set_aside, table, is_pasted=True)
    found: dict[str, list[Match]] = {}
    for name, match in find_matches(prose, table) + find_matches(pasted, table):
        found.setdefault(name, []).append(match)
    grammar = Grammar(prose, found.get("", []))
    verdicts = []
    for name, route in table["routes"].items():
        matches = grammar.drop_other_senses(found.get(name, []))
        if not route["counts_refusals"]:
            grammar.drop_refused(matches)
        verdicts.append(Verdict(name, route["hint"], matches))
    return verdicts, grammar


def _likeness_points(verdict: Verdict, chances: dict[str, float], route: "Route", grammar: Grammar) -> int:
    chance = chances.get(verdict.route)
    if chance is None or route["replaced"]:
        return 0
    evidence = verdict.evidence()
    if chance < UNLIKELY and chances[NO_ROUTE] > LIKELY:
        # The model has not seen a user's own signals, and overlooks one request among many.
        may_doubt = evidence and not (route["extended"] or verdict.is_explicit())
        return DOUBT_POINTS if may_doubt and grammar.count_requests() <= MAX_DOUBTED_REQUESTS else 0
    if not evidence and any(match.dropped for match in verdict.matches):
        # The route's words are there, but refused or in another sense.
        return 0
    return WEIGHTS["weak"] * sum(chance >= step for step in LIKENESS_STEPS)


def _choose(ranked: list[Verdict]) -> None:
    passing = [verdict for verdict in ranked if verdict.score >= THRESHOLD]
    # The words around one request often brush a second route, so faint evidence counts only when it is alone.
    clear = [verdict for verdict in passing if verdict.has_clear_signal()]
    for verdict in clear[:MAX_HINTS] or passing[:1]:
        verdict.hinted = True


def _drop_claimed(loser: Verdict, winner: Verdict, grammar: Grammar) -> None:
    """In "review this commit" the commit is only what gets reviewed."""
    evidence = [match for match in winner.evidence() if match.kind not in ("pasted", "weak")]
    words = {
        index for match in evidence if match.kind == "covers" or not match.dropped for index in match.indexes
    }
    reaches = [grammar.requests(match) for match in evidence if not match.dropped and match.kind != "covers"]
    # A signal that strays over an "and" does not make two requests one, when another shows where this one is.
    requests = set().union(*([reach for reach in reaches if len(reach) == 1] or reaches))
    is_faint = not winner.has_clear_signal()
    touched = {index for match in winner.evidence() for index in match.indexes}
    for match in loser.evidence():
        # Faint evidence, such as a mere "before I open the PR", leaves a clear signal that has other words.
        is_own_request = is_faint and _is_clear(match) and not match.indexes <= touched
        in_request = grammar.requests(match) <= requests and not is_own_request
        if match.kind != "explicit" and (in_request or match.indexes & words):
            match.dropped = f"part of the {winner.route} request"


def _drop_generic(verdict: Verdict, named: list[str], markers: list[str], cwd: str) -> None:
    """Drop the words that stacks share, unless they mean this one. The prompt names those in `named`."""
    generic = [match for match in verdict.evidence() if match.kind == "generic"]
    if not generic or verdict.route in named:
        return
    from .markers import has_marker

    if named or not has_marker(cwd, markers):
        for match in generic:
            match.dropped = f"the prompt names {named[0]}" if named else "no marker in the repository"


def _score(matches: list[Match], grammar: Grammar) -> int:
    """The best sum of signals that stand near each other."""
    counted = _without_repeats(matches)
    centres = [match for match in counted if match.kind != "against"]
    return max((_sum_around(centre, counted, grammar) for centre in centres), default=0)


def _without_repeats(matches: list[Match]) -> list[Match]:
    """No word counts twice, nor does the same wording or one weak signal. The heavier match stays."""
    counted = []
    claimed: dict[str, set[int | str]] = {"against": set(), "pasted": set(), "": set()}
    weak_signals = set()
    for match in sorted(matches, key=lambda match: (-WEIGHTS[match.kind], -len(match.indexes))):
        if match.dropped:
            continue
        used = claimed.get(match.kind, claimed[""])
        if match.signal in weak_signals or not used.isdisjoint(match.indexes) or match.text.lower() in used:
            match.dropped = REPEATED
            continue
        used.update(match.indexes, [match.text.lower()])
        if match.kind == "weak":
            weak_signals.add(match.signal)
        counted.append(match)
    return counted


def _sum_around(centre: Match, counted: list[Match], grammar: Grammar) -> int:
    own_requests = grammar.requests(centre)
    total = weak = 0
    for match in counted:
        if match.passage is not centre.passage:
            is_near = True
        elif match.kind == "against":
            is_near = not own_requests.isdisjoint(grammar.requests(match))
        else:
            is_near = abs(match.offset - centre.offset) <= REACH["&"]
        if is_near:
            total += WEIGHTS[match.kind]
            weak += match.kind == "weak"
    return total - max(0, weak - MAX_WEAK_SIGNALS) * WEIGHTS["weak"]
