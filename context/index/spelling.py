"""Find what a word that the index lacks was meant to be."""

from string import ascii_lowercase

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from .corpus import Corpus

_SHORTEST = 4
_SHORTEST_WITH_TWO_SLIPS = 8
_LONGEST = 40
_SWAP = 200
_OMISSION = 30


def _slips_at_the_start(word: str) -> set[str]:
    """Every word that differs by one slip in the first two letters."""
    slips = {
        word[1:],
        word[0] + word[2:],
        word[1] + word[0] + word[2:],
        word[0] + word[2] + word[1] + word[3:],
    }
    for letter in ascii_lowercase:
        slips |= {letter + word, letter + word[1:], word[0] + letter + word[1:], word[0] + letter + word[2:]}
    return slips


def _digits(word: str) -> str:
    return "".join(filter(str.isdigit, word))


def _is_plausible(typed: str, meant: str) -> bool:
    """Changing one letter of a short word gives another word more often than a typo: `gold` is not `sold`."""
    # Another number is another thing: `worker13` is not `worker12`.
    if _digits(typed) and _digits(typed) != _digits(meant):
        return False
    if sorted(typed) == sorted(meant) or len(typed) >= _SHORTEST_WITH_TWO_SLIPS:
        return True
    return typed[0] == meant[0] and (len(typed) > _SHORTEST or len(meant) > len(typed))


def _likelihood(typed: str, meant: str, count: int) -> int:
    """Swapping letters and leaving one out are far commoner slips than hitting a wrong or an extra key."""
    return count * (_SWAP if sorted(typed) == sorted(meant) else _OMISSION if len(meant) > len(typed) else 1)


def _near(word: str, counts: dict[str, int]) -> list[tuple[int, int, str]]:
    allowed = 1 if len(word) < _SHORTEST_WITH_TWO_SLIPS else 2
    return [
        (distance, -_likelihood(word, other, counts[other]), other)
        for other, distance, _ in extract(word, list(counts), scorer=OSA.distance, score_cutoff=2, limit=None)
        # The right letters in the wrong order are a slip of the fingers, even in a short word.
        if (distance <= allowed or (len(word) > _SHORTEST and sorted(other) == sorted(word)))
        and _is_plausible(word, other)
    ]


def correction(corpus: Corpus, word: str) -> tuple[int, str] | None:
    """The nearest indexed word, and of equally near ones the likeliest, after the number of slips."""
    if not _SHORTEST <= len(word) <= _LONGEST or sum(map(str.isalpha, word)) < max(_SHORTEST, len(word) - 3):
        return None
    # Reading the whole vocabulary would take longer than the rest of the search, so look nearby first.
    near = _near(word, corpus.words_starting(word[:3])) if len(word) > 6 else []
    if not near or min(near)[0] > 1:
        near += _near(word, corpus.words_starting(word[:2]))
    if not near or min(near)[0] > 1:
        near += _near(word, corpus.known(_slips_at_the_start(word)))
    return (min(near)[0], min(near)[-1]) if near else None


def run_together(corpus: Corpus, word: str) -> list[str]:
    """The indexed phrase that the word spells without its spaces, as `getfilename` does, or nothing."""
    if not 6 <= len(word) <= _LONGEST:
        return []
    starts: list[list[str]] = [[]]
    for _ in range(20):
        if not starts:
            break
        parts = starts.pop()
        rest = word[sum(map(len, parts)) :]
        if not rest:
            return parts
        known = sorted(corpus.known(rest[:end] for end in range(2, len(rest) + 1)), key=len)
        starts += [[*parts, part] for part in known if not parts or corpus.has(" ".join([*parts, part]))]
    return []
