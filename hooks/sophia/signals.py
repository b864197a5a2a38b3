"""Find the signals of the routing table in a passage."""

from .passage import CLAUSE_START, Passage, Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .table import Signal, Table

# The most words that may stand between the parts of `a > b`, `a + b` and `a & b`.
REACH = {">": 3, "+": 12, "&": 40}
# A prompt that repeats a word says nothing new, and must not cost more for it.
MAX_OCCURRENCES = 12


class Match:
    """One occurrence of a signal. `dropped` says why it does not count, if it does not."""

    def __init__(self, signal: int, kind: str, spans: list[Span], passage: Passage) -> None:
        self.signal = signal
        self.kind = kind
        self.spans = sorted(spans)
        self.passage = passage
        self.indexes = {
            index for span in spans for index in range(*span) if passage.words[index] != CLAUSE_START
        }
        self.offset = passage.offset[self.spans[0][0]]
        self.dropped = ""

    @property
    def text(self) -> str:
        return " … ".join(filter(None, map(self.passage.quote, self.spans)))


def find_matches(passage: Passage, table: "Table", pasted: bool) -> list[tuple[str, Match]]:
    """Each match with its route. Pasted text answers only to `pasted` signals, and prose to the others."""
    found = []
    for number in sorted(number for group in passage.spans for number in table["starts"].get(group, ())):
        signal = table["signals"][number]
        route, kind = signal[:2]
        if (kind == "pasted") == pasted:
            found += [(route, Match(number, kind, spans, passage)) for spans in _occurrences(signal, passage)]
    return [(route, match) for route, match in found if match.indexes]


def _occurrences(signal: "Signal", passage: Passage) -> list[list[Span]]:
    _, _, first, links = signal
    if any(operator != "-" and group not in passage.spans for operator, group in links):
        return []
    chains = [[span] for span in _spans(passage, first)]
    for operator, group in links:
        if operator == "-":
            spoilt = {passage.sentence[end - 1] for _, end in passage.spans.get(group, ())}
            chains = [chain for chain in chains if passage.sentence[chain[0][1] - 1] not in spoilt]
        else:
            candidates = _spans(passage, group)
            chains = [
                [*chain, span] for chain in chains for span in _nearest(chain, operator, candidates, passage)
            ]
    return chains


def _spans(passage: Passage, group: int) -> list[Span]:
    spans = list(dict.fromkeys(passage.spans[group]))
    return spans if len(spans) <= 2 * MAX_OCCURRENCES else spans[:MAX_OCCURRENCES] + spans[-MAX_OCCURRENCES:]


def _nearest(chain: list[Span], operator: str, candidates: list[Span], passage: Passage) -> list[Span]:
    """The candidate that continues `chain` most closely, if any does."""
    last_start, last_end = chain[-1]
    fitting = []
    for start, end in candidates:
        gap = passage.offset[start] - passage.offset[last_end]
        if operator == ">":
            fits = gap >= 0 and passage.clause[start] == passage.clause[last_end - 1]
        else:
            gap = max(gap, passage.offset[last_start] - passage.offset[end])
            fits = operator == "&" or passage.sentence[end - 1] == passage.sentence[last_end - 1]
        if fits and gap <= REACH[operator] and all(end <= used[0] or used[1] <= start for used in chain):
            fitting.append((gap, start - end, (start, end)))
    return [min(fitting)[2]] if fitting else []
