"""Mend the commonest slips of the keyboard."""

MIN_MISSPELT_LENGTH = 5
# A shorter word with a letter more or less is too often another word: "contact" and "contract".
MIN_LENGTH_FOR_SLIPS = 9


def spelling_index(known: set[str]) -> dict[str, str]:
    """The words that a typo may be mended to, by first letter and length."""
    index: dict[str, str] = {}
    for word in sorted(known):
        key = f"{word[0]}{len(word)}"
        index[key] = f"{index.get(key, '')} {word}"
    return index


def correct(word: str, index: dict[str, str]) -> str | None:
    """The known word that `word` is with two letters swapped or, if it is long, one too many or too few."""
    slips = (1, -1) if len(word) >= MIN_LENGTH_FOR_SLIPS else ()
    for change in (0, *slips):
        for known in index.get(f"{word[0]}{len(word) + change}", "").split():
            # A quick test that rules out most words.
            if word[-1] in known[-2:] and word[1] in known[1:3] and _is_slip(word, known):
                return known
    return None


def _is_slip(word: str, known: str) -> bool:
    # A slip leaves the end of a word alone; a longer end is a suffix, as in "reviewer".
    first, shorter = 0, min(len(word), len(known))
    while first < shorter and word[first] == known[first]:
        first += 1
    if first == shorter:
        return False
    word, known = word[first:], known[first:]
    return word[1:] == known or word == known[1:] or word[:2][::-1] + word[2:] == known
