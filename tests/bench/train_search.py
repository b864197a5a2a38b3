"""Fit the weights in context/index/ranking.py to the tuning queries: `python tests/bench/train_search.py`.

Run it after changing a clue, and copy the assignments that it prints. It never reads the held-out queries.
"""

import math
import os
import random
import tempfile
from operator import mul
from pathlib import Path

from search_corpora import copy_corpus, labelled_queries, squeezed, with_joined

from hookrig.context.arguments import Index
from hookrig.context.index.clues import PassageClues, PieceClues
from hookrig.context.index.corpus import Corpus
from hookrig.context.index.database import reading
from hookrig.context.index.indexing import index
from hookrig.context.index.places import project_index
from hookrig.context.index.query import read_query
from hookrig.context.index.ranking import readings
from hookrig.context.tool import Call

EPOCHS = 25
RATE = 0.4
SHRINKING = 0.002
FOLDS = 4


def example(corpus, query):
    """The clues of each piece that a search reads, and whether the piece holds the answer."""
    rows, answers = [], []
    for _, passage, _, found in readings(corpus, read_query(corpus, query.text), 3):
        for (start, end, _), clues in found.pieces:
            rows.append((*found.clues, *clues))
            answers.append(squeezed(query.phrase) in squeezed(passage.text[start:end]))
    return rows, answers


def examples(folder):
    queries = [query for query in with_joined(labelled_queries()) if query.phrase and not query.held_out]
    for name in dict.fromkeys(query.corpus for query in queries):
        if not copy_corpus(name, folder / name):
            raise SystemExit(f"{name} is not installed; search_corpora.py names its packages.")
        index(Index(path="."), call := Call(folder / name))
        with reading(project_index(call)) as db:
            yield from (example(Corpus(db, None), query) for query in queries if query.corpus == name)


def chances(weights, rows):
    scores = [sum(map(mul, weights, row)) for row in rows]
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]


def fit(cases):
    """Make the answers as likely as can be, by AdaGrad."""
    size = len(PassageClues._fields + PieceClues._fields)
    weights, squares = [0.0] * size, [0.1] * size
    cases = [(rows, list(zip(*rows, strict=True)), answers) for rows, answers in cases]
    for epoch in range(EPOCHS):
        random.Random(epoch).shuffle(cases)
        for rows, columns, answers in cases:
            guess = chances(weights, rows)
            right = sum(map(mul, guess, answers))
            errors = [chance - chance * answer / right for chance, answer in zip(guess, answers, strict=True)]
            for place, column in enumerate(columns):
                slope = sum(map(mul, errors, column)) + SHRINKING * weights[place]
                squares[place] += slope**2
                weights[place] -= RATE * slope / math.sqrt(squares[place])
    return weights


def cross_validated(cases):
    """The mean log of the chance that the answer gets from weights fitted without it."""
    total = 0
    for fold in range(FOLDS):
        weights = fit([case for number, case in enumerate(cases) if number % FOLDS != fold])
        for rows, answers in cases[fold::FOLDS]:
            total += math.log(sum(map(mul, chances(weights, rows), answers)))
    return total / len(cases)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CONTEXT_MODE_DIR"] = os.path.join(folder, "data")
        asked = list(examples(Path(folder)))
    cases = [(rows, answers) for rows, answers in asked if any(answers)]
    weights = [round(weight, 2) for weight in fit(cases)]
    first = len(PassageClues._fields)
    print(f"PASSAGE_WEIGHTS = {PassageClues(*weights[:first])}")
    print(f"PIECE_WEIGHTS = {PieceClues(*weights[first:])}")
    print(f"# The answer is among the pieces read for {len(cases)} of {len(asked)} queries.")
    print(f"# Cross-validated log chance: {cross_validated(cases):.3f}")


if __name__ == "__main__":
    main()
