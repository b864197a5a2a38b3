"""Fit context/index/weights.py to the tuning queries: `nox -s fit`.

Run it after changing a clue; it takes five minutes. It never asks the held-out queries.
"""

import os
import random
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import numpy as np
from search_corpora import CORPORA, copy_corpus, tuning_queries

from hookrig.context.arguments import Index
from hookrig.context.index import ranking
from hookrig.context.index.candidates import Promise, Survey
from hookrig.context.index.corpus import Corpus
from hookrig.context.index.database import reading
from hookrig.context.index.indexing import index
from hookrig.context.index.passage_clues import PassageClues, PassageReader
from hookrig.context.index.passages import CODE, PROSE
from hookrig.context.index.piece_clues import PieceClues, read_pieces
from hookrig.context.index.places import project_index
from hookrig.context.index.query import read_query
from hookrig.context.index.relatedness import Evidence
from hookrig.context.tool import Call

LIMIT = 3
STEPS = 20
# The share of unrelated queries that may get an answer. Fewer would cost many more related ones theirs.
LEAKS = 0.025
TEMPLATE = '''"""Written by tests/bench/train_search.py."""

from .candidates import Promise
from .passage_clues import PassageClues
from .piece_clues import PieceClues
from .ranking import Model
from .relatedness import Evidence

MODEL = Model({}, {}, {}, {})
'''


def fit_choice(cases):
    """Weights that make the answers among each case's rows as likely as can be, by Newton's method."""
    cases = [case for case in cases if any(is_answer for _, is_answer in case)]
    rows = np.array([clues for case in cases for clues, _ in case], float)
    answers = np.array([is_answer for case in cases for _, is_answer in case])
    owners = np.repeat(np.arange(len(cases)), list(map(len, cases)))
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    weights = np.zeros(rows.shape[1])
    for _ in range(STEPS):
        scores = rows @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owners])
        chances = odds / np.bincount(owners, odds)[owners]
        found = np.bincount(owners, chances * answers)
        slope = (chances - chances * answers / found[owners]) @ rows + weights
        expected = np.add.reduceat(rows * chances[:, None], starts)
        curve = (rows.T * chances) @ rows - expected.T @ expected + np.eye(len(weights))
        weights -= 0.7 * np.linalg.solve(curve, slope)
    print(f"The answer is in reach for {len(cases)} queries, at a log chance of {np.log(found).mean():.3f}.")
    return weights.round(2).tolist()


def fit_threshold(cases):
    """Logistic regression, with its constant moved to let through LEAKS of the unrelated queries."""
    rows, related = np.array([clues for clues, _ in cases], float), np.array([each for _, each in cases])
    weights = np.zeros(rows.shape[1])
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curve = (rows.T * chances * (1 - chances)) @ rows + 0.1 * np.eye(len(weights))
        weights -= np.linalg.solve(curve, (chances - related) @ rows + 0.1 * weights)
    weights[0] -= np.quantile(rows[~related] @ weights, 1 - LEAKS)
    print(f"{(rows[related] @ weights < 0).mean():.1%} of the answers that were found are withheld.")
    return weights.round(2).tolist()


def promise_rows(db, query):
    corpus = Corpus(db, None)
    asked = read_query(corpus, query.text)
    promised = ranking.promises(Survey(corpus, asked.terms), asked, LIMIT)
    answers = (query.is_answered_by(passage.text) for passage in corpus.passages(list(promised)))
    return list(zip(promised.values(), answers, strict=True))


def passage_rows(db, query, model):
    corpus = Corpus(db, None)
    readings = ranking.read_passages(corpus, PassageReader(read_query(corpus, query.text)), model, LIMIT)
    return [(each.clues, query.is_answered_by(each.passage.text)) for each in readings]


def piece_rows(db, query, model):
    corpus = Corpus(db, None)
    reader = PassageReader(read_query(corpus, query.text))
    best = ranking.worth_cutting(reader, ranking.read_passages(corpus, reader, model, LIMIT), model, LIMIT)
    return [
        (clues, query.is_answered_by(each.passage.text[start:end]))
        for score, each in best
        for (start, end, _), _, clues in read_pieces(reader, each, score)
    ]


def answer_and_evidence(db, query, model):
    """The key of the passage that answers, if the reply would have it, and the clues to relatedness."""
    corpus = Corpus(db, None)
    ranked = ranking.rank(corpus, read_query(corpus, query.text), model, CODE | PROSE, LIMIT)
    matches, evidence = ranked or ([], None)
    return next((match.key for match in matches[:10] if query.is_answered_by(match.text)), None), evidence


def evidence_rows(asked, model, folders):
    """Each query is also put to a page around its answer, because most indexes are far smaller than these."""
    chance = random.Random(0)
    unrelated = [query for _, query in asked if not query.phrases]
    for db, query in asked:
        key, evidence = answer_and_evidence(db, query, model)
        if key or (evidence and not query.phrases):
            yield evidence, bool(key)
        if key and chance.random() < 0.6:
            reach = chance.choice((0, 1, 2, 4, 16, 64))
            page = db.execute(
                "SELECT text FROM passages WHERE id BETWEEN ? AND ?", (key - reach, key + reach)
            )
            index(
                Index(content="".join(text for (text,) in page), source="page"), call := Call(next(folders))
            )
            with reading(project_index(call)) as small:
                stranger = chance.choice(
                    [each for each in unrelated if each.corpus == query.corpus] or unrelated
                )
                for each in (query, stranger):
                    key, evidence = answer_and_evidence(small, each, model)
                    if key or (evidence and not each.phrases):
                        yield evidence, bool(key)


def opened(stack, name, folder):
    if not copy_corpus(name, folder):
        raise SystemExit(f"{name} is not installed; apt-get install {CORPORA[name][0]}")
    index(Index(path="."), call := Call(folder))
    return stack.enter_context(reading(project_index(call)))


def main():
    queries = tuning_queries()
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        os.environ["CONTEXT_MODE_DIR"] = os.path.join(root, "data")
        folders = (Path(root, str(number)) for number in count())
        indexes = {
            name: opened(stack, name, next(folders)) for name in sorted({each.corpus for each in queries})
        }
        asked = [(indexes[query.corpus], query) for query in queries]
        model = ranking.Model(Promise(*fit_choice([promise_rows(*each) for each in asked])), (), (), ())
        passages = [passage_rows(*each, model) for each in asked]
        model = model._replace(passage=PassageClues(*fit_choice(passages)))
        model = model._replace(piece=PieceClues(*fit_choice([piece_rows(*each, model) for each in asked])))
        model = model._replace(evidence=Evidence(*fit_threshold(list(evidence_rows(asked, model, folders)))))
    Path(ranking.__file__).with_name("weights.py").write_text(TEMPLATE.format(*model), encoding="utf-8")


if __name__ == "__main__":
    main()
