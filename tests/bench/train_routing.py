"""Fit the router's linear model to the tuning prompts: `python tests/bench/train_routing.py`.

Run it after changing the built-in routes or those prompts. It never reads the held-out prompts.
"""

import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from hookrig.hooks.sophia.likeness import NO_ROUTE, SCALE, ZERO, damping, features, softmax
from hookrig.hooks.sophia.router import gather
from hookrig.hooks.sophia.table import WEIGHTS_FILE, load_table

EPOCHS = 12
RATE = 0.12
# Hiding features at random makes the model use every cue, not just the one that a signal already catches.
DROPOUT = 0.35
# A false hint costs more than a missing one.
NO_ROUTE_WEIGHT = 2.5
MIN_PROMPTS_PER_FEATURE = 2
MIN_WEIGHT = 3


def examples(cases, table):
    for case in cases:
        # Markers decide these routes, and the model cannot see them.
        if not any(table["routes"][route]["markers"] for route in case["routes"]):
            _, grammar = gather(case["prompt"], table)
            yield sorted(features(grammar.prose, grammar.refused, table)), case["routes"] or [NO_ROUTE]


def fit(samples, labels):
    """Softmax regression by stochastic gradient descent."""
    chance = random.Random(0)
    weights = defaultdict(lambda: [0.0] * len(labels))
    for epoch in range(EPOCHS):
        chance.shuffle(samples)
        rate = RATE * (1 - epoch / EPOCHS)
        for found, routes in samples:
            rows = [weights[feature] for feature in found if chance.random() > DROPOUT]
            share = damping(len(found))
            scores = [sum(column) * share for column in zip(*rows, strict=True)] or [0.0] * len(labels)
            for index, probability in enumerate(softmax(scores)):
                error = (labels[index] in routes) / len(routes) - probability
                for row in rows if abs(error) > 0.005 else ():
                    row[index] += rate * share * error * (NO_ROUTE_WEIGHT if NO_ROUTE in routes else 1)
    return weights


def train(cases):
    table = load_table()
    samples = list(examples(cases, table))
    counts = Counter(feature for found, _ in samples for feature in found)
    samples = [
        ([f for f in found if counts[f] >= MIN_PROMPTS_PER_FEATURE], routes) for found, routes in samples
    ]
    labels = sorted({route for _, routes in samples for route in routes})
    lines = ["# Written by tests/bench/train_routing.py: a feature, a tab, and a weight for each label."]
    lines.append("labels\t" + " ".join(labels))
    for feature, row in sorted(fit(samples, labels).items()):
        # All features count in use, where training saw only a share of them.
        whole = [max(-ZERO, min(ZERO - 1, round(weight * (1 - DROPOUT) * SCALE))) for weight in row]
        if max(map(abs, whole)) >= MIN_WEIGHT:
            lines.append(f"{feature}\t{' '.join(map(str, whole))}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1] / "support"))
    from routing_prompts import TUNING_PROMPTS, read_prompts

    Path(WEIGHTS_FILE).write_bytes(train(read_prompts(TUNING_PROMPTS)).encode())
