"""Turn text into words, each with the keys under which a route's phrase may list it."""

import re

from .stems import readings

# Characters from here on are Chinese, Japanese or Korean, which put no space between words.
FIRST_UNSPACED = "\u2e80"
WORD = r"(?a)https?://[!-~]+|[\w.~*/#$@-]*[\w/](?:\(|'(?:t|s|re|ve|ll|d|m)\b)?|[^ \t]"
SENTENCE_ENDS = frozenset(".?!;\n。")
# What ends a sentence or a clause.
BREAKS = SENTENCE_ENDS | frozenset(",:()—–、-")
CURLY_QUOTES = dict.fromkeys("’‘", "'") | dict.fromkeys("“”«»「」", '"')
INFINITIVE_ENDINGS = ("are", "ere", "ire", "rre", "rlo", "rla", "rli", "rle", "rmi")
# One slash makes a path only after these; elsewhere it means "or", as in "Git/Mantis".
PATH_STARTS = (
    *("src/", "app/", "lib/", "docs/", "test/", "tests/", "config/", "packages/", "scripts/"),
    *("origin/", "upstream/", "feature/", "feat/", "hotfix/", "bugfix/", "fix/", "release/"),
)
MAX_EXTENSION = 4


def fold(text: str) -> str:
    """`text` without accents, full-width forms and curly quotes."""
    if text.isascii():
        return text
    from unicodedata import combining, normalize

    text = normalize("NFKD", text)
    for char in set(text):
        if combining(char) or char in CURLY_QUOTES:
            text = text.replace(char, CURLY_QUOTES.get(char, ""))
    return text


def split(text: str) -> list[str]:
    """Words and punctuation. A path, an address or an identifier stays in one piece."""
    pieces: list[str] = []
    for piece in re.findall(WORD, text):
        if piece.isalpha() or len(piece) == 1 or _is_location(piece):
            pieces.append(piece)
        elif piece.endswith("'ll"):
            pieces += [piece[:-3], "will"]
        elif piece.lower() in ("what'd", "why'd", "how'd", "where'd", "when'd"):
            pieces += [piece[:-2], "did"]
        elif "'" in piece:
            pieces.append(piece.replace("'", "") if piece[-1] == "t" else piece.partition("'")[0])
        else:
            pieces += filter(None, (part.strip(".*~") for part in piece.replace("/", "-").split("-")))
    return pieces


def keys(word: str) -> list[str]:
    """The spellings that match `word`: `=exact` first, then its stems or classes such as `<file>`."""
    if word >= FIRST_UNSPACED and len(word) == 1:
        return ["=" + word, word]
    lower = word.lower()
    if not word.isalpha():
        return ["=" + lower, lower, *_classes(lower)]
    found = ["=" + lower, *readings(lower)]
    if not word[1:].islower() and not word.isupper() and len(word) > 5:
        found.append("<name>")
    if lower.endswith(INFINITIVE_ENDINGS):
        found.append("<infinitive>")
    return found


def _classes(word: str) -> list[str]:
    if word.startswith(("http:", "https:", "www.", "localhost", "127.0.0.1")):
        return ["<url>"]
    if word[0] == "v" and word[1:2].isdigit():
        return ["<version>"]
    if word.lstrip("#").replace(".", "").isdigit():
        is_id = word[0] == "#" or (len(word) > 1 and "." not in word)
        return ["<number>", "<id>"] if is_id else ["<number>"]
    if 7 <= len(word) <= 40 and not word.strip("0123456789abcdef"):
        return ["<hash>"]
    if word[0].isdigit() and (unit := word.lstrip("0123456789.")).isalpha():
        # "2GB" and "375px" say what "GB" and "px" say.
        return [unit]
    if word == "quoted_text":
        return []
    if not _is_location(word) or word.endswith("("):
        if "~" in word:
            return [word.partition("~")[0] + "~"]
        return ["<name>", word.lstrip("$@")] if word[0] in "$_" or "_" in word or word[-1] == "(" else []
    *folders, name = word.split("/")
    found = ["<path>", *(f"{folder}:" for folder in folders)] if folders else []
    _, dot, extension = name.rpartition(".")
    if dot:
        is_file = len(extension) <= MAX_EXTENSION or name[0] == "."
        found += [name, dot + extension, "<file>" if is_file else "<name>"]
    return found


def _is_location(piece: str) -> bool:
    name, dot, extension = piece.rpartition(".")
    if dot and extension[:1].isalpha() and not name.endswith("."):
        return piece not in ("e.g", "i.e")
    return piece.count("/") > 1 or "/" in (piece[0], piece[-1]) or piece.startswith(PATH_STARTS)
