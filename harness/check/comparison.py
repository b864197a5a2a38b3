"""Tell what a hook loses under some condition from what it loses by chance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from .differences import Behaviour, Loss, plainest

# Luck splits a hook's runs this cleanly once in 4 ** ROUNDS times for each word or decision, and once in
# 40 million times for a number of files.
ROUNDS = 14
ROUNDS_WITH_CAUSE = 2

Difference = tuple[Behaviour, Behaviour, Loss]


@dataclass
class Side:
    """One of the two conditions."""

    # Runs the hook alone, from a clean start.
    trial: Callable[[], Behaviour]
    # Earlier runs can acquit. They never count as rounds, because the clock has moved on since.
    earlier: Sequence[Behaviour] = ()
    runs: list[Behaviour] = field(default_factory=list)

    def witnesses(self) -> list[Behaviour]:
        # Earlier runs may have overlapped others, so only their replies are known.
        return [*self.runs, *(replace(each, activity=self.runs[0].activity) for each in self.earlier)]


def lasting_loss(
    usual: Side,
    changed: Side,
    compare: Callable[[Behaviour, Behaviour], set[Loss]],
    shows_cause: Callable[[Behaviour, Behaviour], bool] = lambda usual, changed: False,
) -> Difference | None:
    """A loss that every changed run shows against every usual one, and a run of each kind."""
    for done in range(ROUNDS):
        # The Thue-Morse order has no period, so no clock or counter can keep step with it.
        for side in (changed, usual) if done.bit_count() % 2 else (usual, changed):
            side.runs.append(side.trial())
        pairs = [(before, after) for before in usual.witnesses() for after in changed.witnesses()]
        if not (lasting := set.intersection(*(compare(*pair) for pair in pairs))):
            return None
        if done + 1 >= ROUNDS_WITH_CAUSE and all(map(shows_cause, usual.runs, changed.runs)):
            break
    return usual.runs[-1], changed.runs[-1], plainest(lasting)
