"""Turn an intent into the pieces of text to look for."""

import re

from ..index.language import ENGLISH_FILLER, ITALIAN_FILLER, stems
from ..index.words import UNSPACED_RUN, pairs


def intent_words(lowered: str) -> list[str]:
    """What to look for: stems, whole names such as `db.connect`, and pairs of unspaced characters."""
    spaced = UNSPACED_RUN.sub(" ", lowered)
    words = [word for word in re.findall(r"[^\W_]+", spaced) if word not in ENGLISH_FILLER | ITALIAN_FILLER]
    language = "italian" if (ITALIAN_FILLER - ENGLISH_FILLER) & set(spaced.split()) else "english"
    # A stem that is no prefix, as `entri` is none of `entry`, would be found nowhere.
    found = [
        prefix if len(prefix := stem.removesuffix("i")) > 3 and word.startswith(prefix) else word
        for word, stem in zip(words, stems(words, language), strict=True)
    ]
    found += re.findall(r"[^\W_]+(?:[_.:/-]+[^\W_]+)+", spaced)
    found += [pair for run in UNSPACED_RUN.findall(lowered) for pair in pairs(run) or [run]]
    return list(dict.fromkeys(found or lowered.split()))
