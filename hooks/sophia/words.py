"""Turn text into words, each with the keys under which a route's phrase may list it."""

import re

ARTICLED_PREPOSITIONS = {
    stem + ending: preposition
    for stem, preposition in (("de", "di"), ("ne", "in"), ("su", "su"), ("da", "da"), ("a", "a"))
    for ending in ("l", "llo", "lla", "lle", "gli", "i", "ll")
    if stem + ending not in ("all", "ai")
}
# English and Italian endings together, longest first, because a prompt may mix the two.
ENDINGS = (
    *("iamo", "ando", "endo", "ing", "ies", "ied", "are", "ere", "ire", "ato", "ata", "ati", "ate"),
    *("ito", "ita", "iti", "uto", "ed", "es", "s", "a", "e", "i", "o", "y"),
)
ATTACHED_PRONOUNS = ("melo", "mela", "meli", "mele", "gli", "mi", "ti", "ci", "lo", "la", "li", "le", "ne")
MIN_STEM = 4
# Characters from here on are Chinese, Japanese or Korean, which put no space between words.
FIRST_UNSPACED = "\u2e80"

WORD = r"(?a)https?://[!-~]+|[\w.~*/#$@-]*[\w/](?:\(|'(?:t|s|re|ve|ll|d|m)\b)?|[^ \t]"
SENTENCE_ENDS = frozenset(".?!;\n。")
CLAUSE_ENDS = frozenset(",:()—–、-")


def fold(text: str) -> str:
    """`text` without accents, full-width forms and curly quotes."""
    if text.isascii():
        return text
    import unicodedata

    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    for curly, straight in zip("’‘“”«»「」", '\'\'""""""', strict=True):
        plain = plain.replace(curly, straight)
    return plain


def stem(word: str) -> str:
    """What the inflected forms of a lower-case English or Italian word have in common."""
    if word in ARTICLED_PREPOSITIONS:
        return ARTICLED_PREPOSITIONS[word]
    if len(word) <= MIN_STEM or not word.isalpha():
        return word.removesuffix("s") if len(word) == MIN_STEM and word[-2] not in "sui" else word
    if word.endswith(("ed", "ing")) and (verb := _short_verb(word)):
        return verb
    # The second pass joins "migrated" to "migrate", and "settings" to "setting".
    for _ in range(2):
        for ending in ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= MIN_STEM and not word.endswith("ss"):
                word = word[: -len(ending)]
                break
        if len(word) > MIN_STEM + 1 and word.endswith("at"):
            word = word[:-2]
    if len(word) > MIN_STEM + 1:
        # Doubled letters are what inflection adds ("committed") and what typists drop ("comit").
        word = "".join(
            char for char, following in zip(word, word[1:] + " ", strict=True) if char != following
        )
    return word


def _short_verb(word: str) -> str:
    """`save` for "saved", `tag` for "tagged" and `ask` for "asking"; nothing for a longer verb."""
    root = word.removesuffix("ed") if word.endswith("ed") else word.removesuffix("ing")
    if len(root) == MIN_STEM and root[-1] == root[-2] and root[-1] not in "lsf":
        return root[:-1]
    if len(root) == MIN_STEM - 1:
        return root + "e" if root[1] in "aeiou" and root[2] not in "wxy" else root
    return ""


def split(text: str) -> list[str]:
    """Words and punctuation. A path, an address or an identifier stays in one piece."""
    pieces: list[str] = []
    for piece in re.findall(WORD, text):
        if piece.isalpha() or len(piece) == 1 or _is_location(piece):
            pieces.append(piece)
        elif "'" in piece:
            pieces.append(piece.replace("'", "") if piece[-1] == "t" else piece.partition("'")[0])
        else:
            pieces += filter(None, (part.strip(".*~") for part in piece.replace("/", "-").split("-")))
    return pieces


def keys(word: str) -> list[str]:
    """The spellings that match `word`: `=exact`, its stem, and classes such as `<file>`."""
    lower = word.lower()
    found = ["=" + lower]
    if word.isalpha():
        found.append(stem(lower))
        if word[0].islower() and not word.islower():
            found.append("<name>")
        elif len(lower) > MIN_STEM + 1 and lower.endswith(ATTACHED_PRONOUNS):
            verb = next(lower[: -len(end)] for end in ATTACHED_PRONOUNS if lower.endswith(end))
            found += [stem(verb + "e" if verb[-1] == "r" else verb)] if verb[-1] in "air" else []
        if lower.endswith(("are", "ere", "ire", "rlo", "rla", "rli", "rle", "rmi", "rre")):
            found.append("<infinitive>")
        return found
    return [*found, lower, *_classes(lower)]


def _classes(word: str) -> list[str]:
    if word.startswith(("http:", "https:", "www.", "localhost", "127.0.0.1")):
        return ["<url>"]
    if word[0] == "v" and word[1:2].isdigit():
        return ["<version>"]
    if word.lstrip("#").replace(".", "").isdigit():
        return ["<number>", "<id>"] if word[0] == "#" or (len(word) > 2 and "." not in word) else ["<number>"]
    if 7 <= len(word) <= 40 and not word.strip("0123456789abcdef"):
        return ["<hash>"]
    if not _is_location(word):
        return ["<name>", word.strip("($@")] if "~" not in word else [word.partition("~")[0] + "~"]
    *folders, name = word.rstrip("(").split("/")
    found = ["<path>", *(f"{folder}:" for folder in folders)] if folders else []
    extension = name.rpartition(".")[2]
    if word.endswith("("):
        return [*found, "<name>"]
    if "." in name:
        found += [name, "." + extension, "<file>" if len(extension) <= 4 else "<name>"]
    return found


def _is_location(piece: str) -> bool:
    name, _, extension = piece.rpartition(".")
    has_extension = "." in piece and extension[:1].isalpha() and not name.endswith(".")
    return (
        has_extension
        or piece.count("/") > 1
        or "/" in (piece[0], piece[-1])
        or piece.startswith(
            (
                "src/",
                "docs/",
                "origin/",
                "feature/",
                "hotfix/",
                "release/",
                "fix/",
                "feat/",
                "bugfix/",
                "app/",
                "lib/",
                "tests/",
            )
        )
    )
