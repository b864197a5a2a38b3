"""Judge from its wording how likely a sentence is to state something that lasts."""

from itertools import pairwise

from . import cues

# A sentence from here up is treated as a rule. An unremarkable statement scores 1.
RULE = 3.0
LONGEST_PHRASE = 4
SIGNS = str.maketrans(
    dict.fromkeys("'’*")
    | dict.fromkeys('.!?"`()[]{}<>/-=#“”«»「」。！？（）、', " ")
    | dict.fromkeys(",;:—–，；：", " ^ ")
)
ITALIAN_INFINITIVES = ("are", "ere", "ire", "rre", "rlo", "rla", "rli", "rle", "rmi", "rci", "rne", "rti")


def is_ideograph(character: str) -> bool:
    return character >= "\u2e80"


def words_of(text: str) -> list[str]:
    """Lower-case words, each Chinese character on its own, and ^ where a clause starts."""
    text = text.lower().translate(SIGNS)
    if not text.isascii():
        text = "".join([f" {character} " if character >= "\u2e80" else character for character in text])
    return ["^", *text.split()]


def _phrases(listing: str) -> frozenset[str]:
    # Phrases are compared without their spaces, so that Chinese ones need no splitting here.
    return frozenset(listing.replace("\n", "").replace(" ", "").split(","))


IDIOMS, CHORES, QUESTIONS = map(_phrases, (cues.IDIOMS, cues.CHORES, cues.QUESTIONS))
FILLERS, POINTERS = _phrases(cues.FILLERS) | {"^"}, _phrases(cues.POINTERS)
CONJUNCTIONS = _phrases(cues.CONJUNCTIONS)
LASTING, BINDING, DECIDING = map(_phrases, (cues.LASTING, cues.BINDING, cues.DECIDING))
DIRECTING, LIMITING = _phrases(cues.DIRECTING), _phrases(cues.LIMITING)
PASSING, REPORTING = _phrases(cues.PASSING), _phrases(cues.REPORTING)


def weigh(text: str, words: list[str]) -> float:
    """0 for a question, a chore or small talk, and up to about 9 for a rule in so many words."""
    words = _without_idioms(words)
    found = _runs(words)
    lasting = bool(found & LASTING)
    firm = bool(found & BINDING or _forbids_in_italian(words)), bool(found & DECIDING)
    weight = 1 + 2 * lasting + (3 * any(firm) + all(firm) or 1.5 * bool(found & DIRECTING))
    weight += 0.75 * bool(found & LIMITING)
    opening = _opening(words)
    if text.endswith(("?", "？", "吗", "呢")) or opening & QUESTIONS:
        # "Could you always sign commits?" is a rule, politely put.
        is_request = opening & {"canyou", "couldyou", "wouldyou", "puoi", "potresti"} or "好吗" in found
        weight -= 1.25 if is_request or lasting else 3.5
    elif opening & CHORES:
        weight -= 1 if lasting or any(firm) else 1.5
    if not lasting:
        weight -= 1.25 * bool(found & PASSING) + (1.25 if any(firm) else 2) * bool(found & REPORTING)
    return weight if any(firm) or is_substantial(words) or (weight > 2 and len(words) > 2) else 0


def is_substantial(words: list[str]) -> bool:
    """Whether there is more here than "ok, go on"."""
    return sum(0.6 if is_ideograph(word[0]) else 1 for word in words if word not in FILLERS) >= 3


def points_back(words: list[str]) -> bool:
    """Whether a sentence is too short to be understood without the one before it."""
    is_chinese = is_ideograph(words[-1][0])
    if len(words) > (14 if is_chinese else 9):
        return False
    has_pronoun = any(word.endswith(ITALIAN_INFINITIVES[4:8]) for word in words)
    return has_pronoun or len(words) < (6 if is_chinese else 4) or bool(_runs(words) & POINTERS)


def _runs(words: list[str]) -> set[str]:
    """Every run of words that could be a phrase. A conjunction starts a clause, as a comma does."""
    runs, last = set(words), words
    for length in range(1, LONGEST_PHRASE):
        last = [run + word for run, word in zip(last, words[length:], strict=False)]
        runs.update(last)
    for index, word in enumerate(words):
        if word in CONJUNCTIONS:
            runs |= {"^" + run for run in _starts(words[index + 1 : index + LONGEST_PHRASE])}
    return runs


def _starts(words: list[str]) -> set[str]:
    return {"".join(words[:length]) for length in range(1, min(len(words), LONGEST_PHRASE) + 1)}


def _opening(words: list[str]) -> set[str]:
    first = next((index for index, word in enumerate(words) if word not in FILLERS), len(words))
    return _starts(words[first : first + LONGEST_PHRASE])


def _without_idioms(words: list[str]) -> list[str]:
    if not (idioms := _runs(words) & IDIOMS):
        return words
    kept, index = [], 0
    while index < len(words):
        lengths = (n for n in range(LONGEST_PHRASE, 0, -1) if "".join(words[index : index + n]) in idioms)
        if not (length := next(lengths, 0)):
            kept.append(words[index])
        index += length or 1
    return kept


def _forbids_in_italian(words: list[str]) -> bool:
    """`non` before an infinitive is the negative imperative: "non toccare", "non usarlo"."""
    pairs = pairwise(words)
    return "non" in words and any(
        first == "non" and verb.endswith(ITALIAN_INFINITIVES) for first, verb in pairs
    )
