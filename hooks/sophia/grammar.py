"""What a prompt's wording does to its signals: refusals, other senses, and where one request ends."""

from itertools import accumulate

from .passage import CLAUSE_START, Passage
from .signals import Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# A stretch between commas and words such as "and": its clause, and how many such words precede it.
Request = tuple[int, int]

# How many words a "don't" covers at most.
REFUSAL_REACH = 7


class Grammar:
    """Built from the matches of the `[language]` signals in `prose`."""

    def __init__(self, prose: Passage, matches: list[Match]) -> None:
        self.prose = prose
        self._matches = matches
        self._turns = {min(match.indexes) for match in self._of_kind("turn")}
        joints = self._turns | {min(match.indexes) for match in self._of_kind("joint")}
        self._joints_before = list(accumulate([int(index in joints) for index in range(len(prose.words))]))
        self._requests: dict[Match, set[Request]] = {}
        harmless = {index for match in self._of_kind("no_refusal") for index in match.indexes}
        self._refusals = [
            (min(match.indexes), match.indexes | self._reach(max(match.indexes), step))
            for kind, step in (("refusal", 1), ("late_refusal", -1))
            for match in self._of_kind(kind)
            if not match.indexes & harmless
        ]
        self.refused = {index for _, reached in self._refusals for index in reached}

    def drop_other_senses(self, matches: list[Match]) -> list[Match]:
        """`matches` without the `ignore` signals, having dropped those that lie within one."""
        ignored = [match for match in matches if match.kind == "ignore"] + self._of_kind("ignore")
        kept = [match for match in matches if match.kind != "ignore"]
        in_doubt = {index for other in ignored for index in other.indexes}
        for match in kept:
            if (
                match.kind == "against"
                or match.passage is not self.prose
                or match.indexes.isdisjoint(in_doubt)
            ):
                continue
            parts = [match.indexes.intersection(range(*span)) for span in match.spans]
            # A phrase that runs past the other sense is the better reading.
            other = next(
                (other for other in ignored for part in parts if part and part <= other.indexes), None
            )
            if other:
                match.dropped = f'another sense in "{other.text}"'
        return kept

    def drop_refused(self, matches: list[Match]) -> None:
        for match in matches:
            if match.passage is not self.prose or match.indexes.isdisjoint(self.refused):
                continue
            for own_word, reached in self._refusals:
                # A signal that holds the refusal itself, such as "don't forget that", means what it says.
                if own_word not in match.indexes and not match.indexes.isdisjoint(reached):
                    match.dropped = "negated"

    def requests(self, match: Match) -> set[Request]:
        """The requests that `match` has a word in."""
        if match not in self._requests:
            self._requests[match] = self._requests_at(match.indexes if match.passage is self.prose else ())
        return self._requests[match]

    def count_requests(self) -> int:
        words = self.prose.words
        return len(self._requests_at(index for index, word in enumerate(words) if word != CLAUSE_START))

    def _requests_at(self, indexes: "Iterable[int]") -> set[Request]:
        return {(self.prose.clause[index], self._joints_before[index]) for index in indexes}

    def _of_kind(self, kind: str) -> list[Match]:
        return [match for match in self._matches if match.kind == kind]

    def _reach(self, origin: int, step: int) -> set[int]:
        prose = self.prose
        reached = set()
        for index in range(origin + step, len(prose.words) if step > 0 else -1, step):
            too_far = abs(prose.offset[index] - prose.offset[origin]) > REFUSAL_REACH
            if too_far or index in self._turns or prose.clause[index] != prose.clause[origin]:
                break
            reached.add(index)
        return reached
