"""Shorten a huge prompt to the parts that are worth ranking, so that its hook stays quick."""

from ..prompts import FENCES, split_editor_context
from .excerpts import CUT, lower_in_place

WHOLE_LENGTH = 32_000
END_LENGTH = 6000
# Between the ends, only the surroundings of these words are read. Each has its own allowance, so that
# a pasted specification which is full of one cannot crowd out the others.
FIRM_WORDS = (
    *("never", "always", "must", "do not", "don't", "don\u2019t", "dont"),
    *("from now on", "decided", "instead"),
    *("non ", " mai", "sempre", "vietato", "deciso", "scelto"),
    *("不要", "别", "必须", "禁止", "不能", "以后", "一律", "决定"),
)
PLACES_PER_WORD = 16
REACH = 300
SENTENCE_ENDS = (". ", "。", "! ", "！")


def abridged(prompt: str) -> str:
    """What the user typed: all of it, or of a huge prompt both ends and the firmly worded lines between."""
    if len(prompt := split_editor_context(prompt)[1]) <= WHOLE_LENGTH:
        return prompt
    middle = END_LENGTH, len(prompt) - END_LENGTH
    spans = [(0, _around(prompt, middle[0])[1]), (_around(prompt, middle[1])[0], len(prompt))]
    lowered = lower_in_place(prompt)
    for word in FIRM_WORDS:
        spans += [_around(prompt, place) for place in _places(lowered, word, *middle)]
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start > done:
            # What is left out reads as a quotation, and still opens or closes a code block if it did.
            fences = sum(prompt.count(fence, done, start) for fence in FENCES)
            pieces.append(f"\n\n{FENCES[0]}\n\n" if fences % 2 else f"\n\n> {CUT}\n\n")
        pieces.append(prompt[max(start, done) : end])
        done = max(done, end)
    return "".join(pieces)


def _places(text: str, word: str, start: int, end: int) -> list[int]:
    """The first place of `word` in each of several equal stretches."""
    step = (end - start) // PLACES_PER_WORD + 1
    found = (text.find(word, at, at + step + len(word)) for at in range(start, end, step))
    return [place for place in found if place >= 0]


def _around(text: str, place: int) -> tuple[int, int]:
    """The line at `place`, or its sentence where the line is long."""
    low, high = place - REACH, place + REACH
    start, end = text.rfind("\n", low, place) + 1, text.find("\n", place, high)
    if not start:
        found = [at + len(mark) for mark in SENTENCE_ENDS if (at := text.rfind(mark, low, place)) >= 0]
        start = max(found, default=low)
    if end < 0:
        found = [at + len(mark) for mark in SENTENCE_ENDS if (at := text.find(mark, place, high)) >= 0]
        end = min(found, default=high)
    return start, end
