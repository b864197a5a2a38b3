"""The first step of ranking: find the passages that are worth reading, from where the terms are.

Each term gets a lane, with one byte for each passage. Read as integers, the lanes add up in one operation, so
the only work for each passage in Python is to set its byte.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat, takewhile
from operator import attrgetter, sub
from typing import NamedTuple

from .corpus import BLOCK, THREAD, Corpus
from .terms import Term, damped_weights

# What a term earns in the title, beside what it earns in the text.
IN_TITLE = 0.7
# A term with less than this share of the weight, in more passages than this, is left to the later steps.
SLIGHT = 0.1
MANY = 1000
# In passages to either side.
NEAR = 4
WIDE = 50
# The least score worth a look, as a share of the best.
WORTH_A_LOOK = 0.4
_MOST_LANES = 24
# No sum may pass 255, though each lane rounds up twice.
_FULL_SCORE = (255 - 2 * _MOST_LANES) / (1 + IN_TITLE)
# The log of how many passages around have a term, by how many lack it.
_NEAR_LOGS, _WIDE_LOGS = (
    [math.log(count) for count in range(2 * reach + 2, 0, -1)] for reach in (NEAR, WIDE)
)


class Promise(NamedTuple):
    """What the index alone says of a passage. All are weights of terms."""

    held: float
    # How often the terms that it has, and those that it lacks, are in the passages around it.
    held_near: float
    lacking_near: float
    held_wide: float
    lacking_wide: float


class _Places:
    """Each passage's place in a lane. Blocks of keys that hold no passage take no room."""

    def __init__(self, blocks: list[int]) -> None:
        self._blocks = blocks
        self._shifts = {block: (block - number) * BLOCK for number, block in enumerate(blocks)}
        # Blocks that follow each other have one shift. This is the key after the last of them.
        self._ends = {shift: (block + 1) * BLOCK for block, shift in self._shifts.items()}
        # The last passage has surroundings too.
        self.size = BLOCK * len(blocks) + WIDE + 1
        self.first_of_thread = BLOCK * bisect_left(blocks, THREAD // BLOCK)

    def fill(self, lane: bytearray, keys: Sequence[int], value: int) -> None:
        """Set the bytes of these keys, which are in order."""
        done = 0
        while done < len(keys):
            shift = self._shifts[keys[done] // BLOCK]
            end = bisect_left(keys, self._ends[shift], done)
            stretch, done = keys[done:end], end
            for place in map(sub, stretch, repeat(shift)) if shift else stretch:
                lane[place] = value

    def place(self, key: int) -> int:
        return key - self._shifts[key // BLOCK]

    def key(self, place: int) -> int:
        return self._blocks[place // BLOCK] * BLOCK + place % BLOCK


class Survey:
    def __init__(self, corpus: Corpus, terms: list[Term]) -> None:
        self._places = _Places(corpus.blocks())
        held = sorted((term for term in terms if term.count), key=attrgetter("weight"))[-_MOST_LANES:]
        if held and corpus.allowed is None:
            least = min(SLIGHT * sum(term.weight for term in held), held[-1].weight / 2)
            held = [term for term in held if term.weight >= least or term.count <= MANY]
        empty = bytes(self._places.size)
        weights = dict(zip(terms, damped_weights(terms), strict=True))
        self._unit = sum(map(weights.__getitem__, held)) / _FULL_SCORE
        self._lanes = [(*self._lanes_of(term, weights[term] / self._unit), weights[term]) for term in held]
        used = (lane for *lanes, _ in self._lanes for lane in lanes if lane != empty)
        scores = sum(int.from_bytes(lane, "little") for lane in used)
        if corpus.allowed is not None:
            self._places.fill(allowed := bytearray(empty), sorted(corpus.allowed), 255)
            scores &= int.from_bytes(allowed, "little")
        self._scores = scores.to_bytes(self._places.size, "little")

    def _lanes_of(self, term: Term, worth: float) -> tuple[bytearray, bytearray]:
        """Its lane for texts, and the one for titles."""
        places = self._places
        texts, titles = bytearray(places.size), bytearray(places.size)
        # The better form comes later, and overwrites the others.
        for strength, in_text, in_title in term.forms:
            places.fill(texts, in_text, math.ceil(worth * strength))
            places.fill(titles, in_title, math.ceil(worth * strength * IN_TITLE))
        return texts, titles

    def _scoring(self, score: int) -> Iterator[int]:
        """The order among equals: a thread's newest first, then a project's from the top of each text."""
        scores, divide = self._scores, self._places.first_of_thread
        place = len(scores)
        while (place := scores.rfind(score, divide, place)) >= 0:
            yield place
        while (place := scores.find(score, place + 1, divide)) >= 0:
            yield place

    def best(self, count: int) -> list[int]:
        """The keys of the passages that hold the most."""
        present = filter(self._scores.__contains__, range(255, 0, -1))
        top = next(present, 0)
        scores = chain([top], takewhile(lambda score: score > top * WORTH_A_LOOK, present)) if top else ()
        return list(map(self._places.key, islice(chain.from_iterable(map(self._scoring, scores)), count)))

    def promise(self, key: int) -> tuple[float, ...]:
        """Its Promise, as a plain tuple because a search makes many."""
        place = self._places.place(key)
        near, wide = (place - NEAR, place - WIDE) if place >= WIDE else (max(place - NEAR, 0), 0)
        near_end, wide_end = near + 2 * NEAR + 1, wide + 2 * WIDE + 1
        held_near = lacking_near = held_wide = lacking_wide = 0.0
        for lane, titles, weight in self._lanes:
            if lane[place] or titles[place]:
                held_near += weight * _NEAR_LOGS[lane.count(0, near, near_end)]
                held_wide += weight * _WIDE_LOGS[lane.count(0, wide, wide_end)]
            else:
                lacking_near += weight * _NEAR_LOGS[lane.count(0, near, near_end)]
                lacking_wide += weight * _WIDE_LOGS[lane.count(0, wide, wide_end)]
        return self._scores[place] * self._unit, held_near, lacking_near, held_wide, lacking_wide
