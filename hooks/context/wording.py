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
AFTER_A_REPLY = ("^", "i", "that", "thats", "it", "its", "the", "this", "yet", "now", "quite", "really")
ITALIAN_PRONOUNS = ("lo", "la", "li", "le", "ci", "mi", "ti", "ne")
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
    return frozenset(_spaced(listing.replace("\n", "").split(",")))


def _spaced(words: list[str]) -> list[str]:
    """Joined end to end, these spell a phrase: "ma i" stays apart from "mai", and 不 要 makes 不要."""
    return [word if word[-1] >= "\u2e80" else word + " " for word in words]


IDIOMS, CHORES, QUESTIONS = map(_phrases, (cues.IDIOMS, cues.CHORES, cues.QUESTIONS))
FILLERS, POINTERS = {"^", *map(str.strip, _phrases(cues.FILLERS))}, _phrases(cues.POINTERS)
CONJUNCTIONS = _phrases(cues.CONJUNCTIONS)
LASTING, BINDING, DECIDING = map(_phrases, (cues.LASTING, cues.BINDING, cues.DECIDING))
DIRECTING, LIMITING = _phrases(cues.DIRECTING), _phrases(cues.LIMITING)
SMALL_TALK = {*map(str.strip, _phrases(cues.SMALL_TALK))}
QUESTION_WORDS = _phrases(cues.QUESTION_WORDS)
RECURRING, REQUESTS, TAGS = map(_phrases, (cues.RECURRING, cues.REQUESTS, cues.TAGS))
PASSING, REPORTING = _phrases(cues.PASSING), _phrases(cues.REPORTING)


def weigh(text: str, words: list[str]) -> float:
    """0 or less for a question, a chore or small talk, and up to about 9 for a rule in so many words."""
    words = _without_idioms(words)
    found = _runs([*words, "^"])
    lasting = bool(found & LASTING)
    firmness = bool(found & BINDING or _forbids(words)) + bool(found & DECIDING)
    # In Italian, "we" is the ending of the verb.
    directs = bool(found & DIRECTING) or any(word.endswith(("iamo", "remo")) for word in words)
    support = 2 * lasting + (2 + firmness if firmness else 1.5 * directs)
    support += 1.5 * bool(found & RECURRING) + 0.75 * bool(found & LIMITING)
    weight = 1 + support - _mood_penalty(text, words, found, firmness, support)
    if not lasting:
        reports = bool(found & REPORTING) or (words[-1:] == ["了"] and not firmness)
        weight -= 1.25 * bool(found & PASSING) + (1.25 if firmness else 1.5) * reports
    return weight if is_substantial(words) or (weight > 2 and len(words) > 2) else 0


def _mood_penalty(text: str, words: list[str], found: set[str], firmness: int, support: float) -> float:
    """What a sentence loses for being a question or a chore."""
    opening = _opening(words)
    asks = text.endswith(("?", "？", "吗", "呢")) or opening & QUESTIONS
    if asks or (found & QUESTION_WORDS and not firmness):
        # "Could you always sign commits?" is a rule, politely put.
        return 1 if found & LASTING or opening & REQUESTS or found & TAGS else 3.5
    if opening & CHORES:
        return 0.5 if support else 1.5
    return 0


def is_substantial(words: list[str]) -> bool:
    """Whether there is more here than "ok, go on"."""
    return sum(0.6 if is_ideograph(word[0]) else 1 for word in words if word not in FILLERS) >= 3


def is_small_talk(words: list[str]) -> bool:
    return all(word in FILLERS or word in SMALL_TALK for word in words)


def points_back(words: list[str]) -> bool:
    """Whether a sentence is too short to be understood without the one before it."""
    is_chinese = is_ideograph(words[-1][0])
    if len(words) > (14 if is_chinese else 9):
        return False
    has_pronoun = any(word.endswith(ITALIAN_INFINITIVES[4:8]) for word in words)
    return has_pronoun or len(words) < (6 if is_chinese else 4) or bool(_runs(words) & POINTERS)


def _runs(words: list[str]) -> set[str]:
    """Every run of words that could be a phrase. A conjunction starts a clause, as a comma does."""
    last = words = _spaced(words)
    runs = set(words)
    for length in range(1, LONGEST_PHRASE):
        last = [run + word for run, word in zip(last, words[length:], strict=False)]
        runs.update(last)
    for index, word in enumerate(words):
        if word in CONJUNCTIONS:
            runs |= {"^ " + run for run in _starts(words[index + 1 : index + LONGEST_PHRASE])}
    return runs


def _starts(words: list[str]) -> set[str]:
    return {"".join(words[:length]) for length in range(1, min(len(words), LONGEST_PHRASE) + 1)}


def _opening(words: list[str]) -> set[str]:
    first = next((index for index, word in enumerate(words) if word not in FILLERS), len(words))
    return _starts(_spaced(words[first : first + LONGEST_PHRASE]))


def _without_idioms(words: list[str]) -> list[str]:
    if not (idioms := _runs(words) & IDIOMS):
        return words
    kept, spaced, index = [], _spaced(words), 0
    while index < len(words):
        lengths = (n for n in range(LONGEST_PHRASE, 0, -1) if "".join(spaced[index : index + n]) in idioms)
        if not (length := next(lengths, 0)):
            kept.append(words[index])
        index += length or 1
    return kept


def _forbids(words: list[str]) -> bool:
    """Prohibitions with no fixed phrase: "no force pushes", "tabs, not spaces", "non (lo) toccare"."""
    for index, (first, second) in enumerate(pairwise(words)):
        if first == "non":
            verb = "".join(words[index + 2 : index + 3]) if second in ITALIAN_PRONOUNS else second
            if verb.endswith(ITALIAN_INFINITIVES) and verb != "pare":
                return True
        elif (
            first in ("no", "not") and second not in AFTER_A_REPLY and words[index - 1] in ("^", "so", "and")
        ):
            return True
    return False
