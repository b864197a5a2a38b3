"""What each benchmark is handed: fresh sides to measure, and a table for the results."""

import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from sides import Ours, Peer
from timing import interleave


def figure(value, unit):
    digits = 0 if value >= 100 or isinstance(value, int) else 1 if value >= 10 else 2
    return f"{value:,.{digits}f}{unit if unit in ('%', 'x') else ' ' + unit}".rstrip()


class Bench:
    """Rows print as they come. Each keeps its label, figures, target and whether that holds."""

    def __init__(self, scratch, quick):
        self.scratch = scratch
        self.quick = quick
        self.rows = []

    def rounds(self, full):
        return max(1, full // 4) if self.quick else full

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def ours(self):
        return Ours(self.folder())

    def peer(self):
        return Peer(self.folder())

    def sides(self):
        return self.ours(), self.peer()

    @contextmanager
    def servers(self, sides=None):
        ours, peer = sides or self.sides()
        with ours.server() as our_server, peer.server() as peer_server:
            yield our_server, peer_server

    def ratio(self, label, ours, peer, target=None, unit="ms"):
        """Less is better: the peer's figure should be at least `target` times ours."""
        ratio = peer / ours
        wanted = f">= {target:g}x" if target else ""
        holds = ratio >= target if target else None
        self._row(label, figure(ours, unit), figure(peer, unit), figure(ratio, "x"), wanted, holds)

    def race(self, label, rounds, operation, sides, target=None, warm_up=True):
        """Time `operation(side, round)` on both `sides`, ours first, and show the ratio."""
        operations = [partial(operation, side) for side in sides]
        medians = interleave(self.rounds(rounds), *operations, warm_up=warm_up)
        self.ratio(label, *medians, target)
        return medians[0]

    def scale(self, label, rounds, operation, small, large, limit=10):
        """Time `operation(input, round)` on the usual input and on a larger one, and show the growth."""
        medians = interleave(self.rounds(rounds), partial(operation, small), partial(operation, large))
        self.growth(label, *medians, limit)

    def growth(self, label, small, large, limit, unit="ms"):
        """Our figure on a small and on a large input: it should grow by no more than `limit` times."""
        ratio = large / small
        figures = figure(large, unit), f"from {figure(small, unit)}", figure(ratio, "x")
        self._row(label, *figures, f"<= {limit:g}x", ratio <= limit)

    def at_most(self, label, ours, limit, unit, peer=None):
        self.show(label, ours, unit, peer, f"<= {figure(limit, unit)}", ours <= limit)

    def at_least(self, label, ours, limit, unit, peer=None):
        self.show(label, ours, unit, peer, f">= {figure(limit, unit)}", ours >= limit)

    def show(self, label, ours, unit, peer=None, target="", holds=None):
        self._row(label, figure(ours, unit), "" if peer is None else figure(peer, unit), "", target, holds)

    def broken(self, label):
        self._row(label, "", "", "", "to finish", False)

    def heading(self, title):
        print(f"\n{title:<62}{'ours':>14}{'peer':>17}{'ratio':>9}  target", flush=True)

    def _row(self, label, ours, other, ratio, target, holds):
        self.rows.append(
            {"label": label, "ours": ours, "other": other, "ratio": ratio, "target": target, "holds": holds}
        )
        verdict = {True: "holds", False: "MISSED", None: ""}[holds]
        print(f"  {label:<60}{ours:>14}{other:>17}{ratio:>9}  {target:<14}{verdict}".rstrip(), flush=True)
