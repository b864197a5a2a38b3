"""Light stemming for English and Italian. A prompt may mix the two, so each word is tried as both."""

MIN_STEM = 4
# Ends an Italian stem, which keeps English "entry" from meeting Italian "entra".
ITALIAN = "+"
ENGLISH_ENDINGS = frozenset({"ing", "ied", "ed", "ie", "e", "y"})
ITALIAN_ENDINGS = frozenset(
    {"iamo", "ando", "endo", "are", "ere", "ire", "ato", "ata", "ati", "ate", "ito", "ita", "iti", "uto"}
    | {"a", "e", "i", "o"}
)
ATTACHED_PRONOUNS = frozenset(
    {"melo", "mela", "meli", "mele", "gli", "mi", "ti", "ci", "lo", "la", "li", "le", "ne"}
)
ARTICLED_PREPOSITIONS = {
    start + article: preposition
    for start, preposition in (("de", "di"), ("ne", "in"), ("su", "su"), ("da", "da"), ("a", "a"))
    for article in ("l", "ll", "llo", "lla", "lle", "gli", "i")
    if start + article not in ("all", "ai")
}


def stem(word: str) -> str:
    """The one stem under which a route lists a lower-case word."""
    if word in ARTICLED_PREPOSITIONS:
        return ARTICLED_PREPOSITIONS[word]
    if len(word) > MIN_STEM and word.isalpha() and word[-1] in "aio":
        return _italian(word) + ITALIAN
    return _english(word) if word.isalpha() else word


def readings(word: str) -> list[str]:
    """Every stem that a lower-case word of a prompt may be a form of."""
    found = [stem(word)]
    if len(word) > MIN_STEM and word[-1] in "aeio":
        # Italian borrows English verbs whole: "committare", "pushato".
        root = _italian(word)
        found += [root + ITALIAN, root] if word[-1] != "e" or word[-2] == "r" else [root + ITALIAN]
        verb = word[: -len(_ending(word, ATTACHED_PRONOUNS))]
        if len(verb) >= MIN_STEM and verb[-1] in "air":
            found.append(stem(verb.removesuffix("r") if verb[-2:] in ("ar", "ir") else verb))
    elif word.endswith(("as", "os")):
        found.append(stem(word[:-1]))
    return list(dict.fromkeys(found))


def _italian(word: str) -> str:
    root = word.removesuffix(_ending(word[MIN_STEM:], ITALIAN_ENDINGS))
    # "cerchi" is a form of "cerca", and "cambi" of "cambia".
    if len(root) > MIN_STEM and root.endswith(("ch", "gh", "i")):
        root = root[:-1]
    return _undoubled(root)


def _english(word: str) -> str:
    if len(word) >= MIN_STEM and word[-1] == "s" and word[-2] not in "sui":
        word = word[:-1]
    if len(word) <= MIN_STEM:
        return word
    ending = _ending(word, ENGLISH_ENDINGS)
    root = word.removesuffix(ending)
    if ending in ("ed", "ing") and len(root) == MIN_STEM and root[-1] == root[-2] and root[-1] not in "lsf":
        return root[:-1]
    if len(root) >= MIN_STEM:
        return _undoubled(root.removesuffix("y") if len(root) > MIN_STEM else root)
    if ending in ("ed", "ing") and len(root) == MIN_STEM - 1:
        # "saved" is a form of "save", and "asked" of "ask".
        return root + "e" if root[1] in "aeiou" and root[2] not in "wxy" else root
    return root + "y" if ending in ("ie", "ied") else word


def _ending(word: str, endings: frozenset[str]) -> str:
    """The longest of `endings` that `word` has."""
    for length in (4, 3, 2, 1):
        if word[-length:] in endings:
            return word[-length:]
    return ""


def _undoubled(root: str) -> str:
    """Doubled letters are what inflection adds ("committed") and what typists drop ("comit")."""
    if len(root) > MIN_STEM + 1:
        for char in root:
            if char + char in root:
                root = root.replace(char + char, char)
    return root
