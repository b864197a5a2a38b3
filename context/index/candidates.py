"""The first step of ranking: order passages by the terms that they hold, without reading any."""

from itertools import islice

from .corpus import Corpus, by_preference
from .terms import SYNONYM, Term

# What a term earns beyond its weight, where both the text and the title have it.
TITLE_TOO = 0.5
# A term with less than this share of the weight, in more passages than this, is left to the later steps.
SLIGHT = 0.1
MANY = 1000

# Passages by their score. Moving whole sets between groups keeps the work on each passage out of Python.
Groups = dict[float, set[int]]


def _holders(corpus: Corpus, term: Term, among: set[int] | None) -> list[tuple[set[int], float]]:
    """The passages that hold a term, in sets that do not overlap, by what each earns from it."""
    lists = term.passages, corpus.holding(term.phrases, in_title=True), corpus.holding(term.stand_ins)
    body, title, weak = (set(keys) if among is None else among.intersection(keys) for keys in lists)
    weak, both = weak - body - title, title & body
    body ^= title
    kinds = [(body, 1.0), (both, 1 + TITLE_TOO), (weak, SYNONYM)]
    return [(keys, term.weight * strength) for keys, strength in kinds if keys]


def _score_of_last(groups: Groups, count: int) -> float:
    """The score of the passage in place `count`, or 0 if there are fewer."""
    for score in sorted(groups, reverse=True):
        count -= len(groups[score])
        if count <= 0:
            return score
    return 0


def _credited(groups: Groups, holders: list[tuple[set[int], float]], floor: float) -> Groups:
    """The groups once a term's holders have had their gain, less those that stay under the floor."""
    parts = []
    for keys, gain in holders:
        for score, group in groups.items():
            if shared := group & keys:
                group -= shared
                keys -= shared
                parts.append((score + gain, shared))
        if gain >= floor:
            parts.append((gain, keys))
    merged: Groups = {}
    for score, group in (*groups.items(), *parts):
        if group and score >= floor and merged.setdefault(score, group) is not group:
            merged[score] |= group
    return merged


def candidates(corpus: Corpus, terms: list[Term], count: int) -> list[tuple[int, float]]:
    """The keys of the best passages, with their scores."""
    groups: Groups = {}
    left = sum(term.weight for term in terms if term.count)
    least = SLIGHT * left if corpus.allowed is None else 0
    for term in sorted(terms, key=lambda term: term.count):
        left -= term.weight if term.count else 0
        if term.weight < least and term.count > MANY:
            continue
        # A passage is dropped once all the terms to come could not lift it among the best.
        floor = _score_of_last(groups, count) - left
        among = set().union(*groups.values()) if floor > term.weight else corpus.allowed
        groups = _credited(groups, _holders(corpus, term, among), floor)
    last = _score_of_last(groups, count)
    scores = sorted((score for score in groups if score >= last), reverse=True)
    return list(islice(((key, score) for score in scores for key in by_preference(groups[score])), count))
