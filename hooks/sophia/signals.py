"""Find the signals of the routing table in a passage."""

from .passage import CLAUSE_START, Passage, Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .table import Links, Table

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
        self._text = ""

    @property
    def text(self) -> str:
        self._text = self._text or " … ".join(filter(None, map(self.passage.quote, self.spans)))
        return self._text


def find_matches(passage: Passage, table: "Table") -> list[tuple[str, Match]]:
    """Each match with its route. Pasted text answers only to `pasted` signals, and prose to the others."""
    found = []
    starts, signals = table["starts"], table["signals"]
    for number in sorted([number for group in passage.spans if group in starts for number in starts[group]]):
        route, kind, first, links = signals[number]
        if (kind == "pasted") == passage.is_pasted:
            for spans in _occurrences(first, links, passage):
                if (match := Match(number, kind, spans, passage)).indexes:
                    found.append((route, match))
    return found


def _occurrences(first: int, links: "Links", passage: Passage) -> list[list[Span]]:
    for operator, group in links:
        if operator != "-" and group not in passage.spans:
            return []
    chains = [[span] for span in _spans(passage, first)]
    for operator, group in links:
        if operator == "-":
            spoilt = {passage.sentence[end - 1] for _, end in passage.spans.get(group, ())}
            chains = [chain for chain in chains if passage.sentence[chain[0][1] - 1] not in spoilt]
        elif chains:
            candidates = _spans(passage, group)
            chains = [
                [*chain, span] for chain in chains if (span := _nearest(chain, operator, candidates, passage))
            ]
    return chains


def _spans(passage: Passage, group: int) -> list[Span]:
    spans = list(passage.spans[group])
    return spans if len(spans) <= 2 * MAX_OCCURRENCES else spans[:MAX_OCCURRENCES] + spans[-MAX_OCCURRENCES:]


def _nearest(chain: list[Span], operator: str, candidates: list[Span], passage: Passage) -> Span | None:
    """The candidate that continues `chain` most closely, and the longest of equals."""
    last_start, last_end = chain[-1]
    offset, reach = passage.offset, REACH[operator]
    earliest, latest = offset[last_start] - reach, offset[last_end] + reach
    fitting = []
    for start, end in candidates:
        if offset[end] < earliest or offset[start] > latest:
            continue
        after, before = offset[start] - offset[last_end], offset[last_start] - offset[end]
        if operator == ">":
            fits = after >= 0 and passage.clause[start] == passage.clause[last_end - 1]
        else:
            fits = operator == "&" or passage.sentence[end - 1] == passage.sentence[last_end - 1]
        if fits and all(end <= used[0] or used[1] <= start for used in chain):
            fitting.append((max(after, before), start - end, (start, end)))
    return min(fitting)[2] if fitting else None
