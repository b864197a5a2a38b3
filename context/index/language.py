"""What search knows about English, Italian, Chinese and Japanese."""

from functools import cache
from pathlib import Path

import Stemmer

ENGLISH, ITALIAN, UNSPACED = "english", "italian", "unspaced"

_ENGLISH = """a about am an and any anything are as at be been being but by can could did do does
doing done for from had has have how i if in into is it its me my of on one or our please s shall
should so some something such t than that the their them then there these they this those to us ve
want was way we were what whats when where whether which who whom whose why will with would you
your"""
_ITALIAN = """a ad agli ai al all alla alle allo anche c che chi ci cio col come con cos cosa cui d
da dagli dai dal dall dalla dalle degli dei del dell della delle dello deve devo di dove e ed essere
fa faccio fare gli ha hanno ho i il in l la le lo ma mi mia mie miei mio modo ne negli nei nel nell
nella nelle non o per perche piu posso possono puo qual quale quali quando quanto quello questa
questo se serve servono si sia sono su sua sugli sui sul sull sulla sulle suo tra un una uno vengono
viene voglio vorrei riesco suo loro"""
ENGLISH_FILLER = frozenset(_ENGLISH.split())
ITALIAN_FILLER = frozenset(_ITALIAN.split())

_LIGHT = """happen happens mean means get make use using used tell find out give need know work
works like just still also there without inside up back another everything all each not no don doesn
didn isn won cannot really actually possible defined implemented example best good right correct
many much often already other two while after before getting gets kind thing things over
sure own take takes too very instead between exactly almost few only even ever always
need needs want wants try trying let lets go goes going come comes see look rid away again easy easily
simple simply properly nothing else anyone someone somehow whole lot long called say says per usare
via meglio migliore migliori conviene ogni solo molto molti troppo gia sempre mai dopo prima entro
proprio davvero qualche qualcosa altro altri utile sapere ottenere fatto
significa vuol dire succede funziona senza tramite ancora tutto tutti bisogna possibile dentro ogni
volta stato lui 使用 需要 某个 时候 这个 那个 属于 没有 进行 用来 必要"""
# Words of a question that its answer often does without.
LIGHT_WORDS = frozenset(_LIGHT.split())
# Small words that do count when a query calls them by their kind: `the with statement`.
KEYWORDS = frozenset(
    {"and", "as", "do", "for", "from", "if", "in", "is", "not", "or", "where", "while", "with"}
)
AFTER_KEYWORD = frozenset({"block", "clause", "expression", "keyword", "loop", "operator", "statement"})


def stems(words: list[str], language: str) -> list[str]:
    # A stemmer must not be shared between threads, and making one costs a microsecond.
    return list(Stemmer.Stemmer(language, 0).stemWords(words))


def _key(word: str, language: str) -> str:
    return word if language == UNSPACED else stems([word], language)[0]


@cache
def _synonym_table(language: str) -> dict[str, list[str]]:
    text = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8")
    table: dict[str, list[str]] = {}
    for line in text.partition(f"[{language}]")[2].partition("[")[0].splitlines():
        for word in (group := line.split()):
            table.setdefault(_key(word, language), []).extend(other for other in group if other != word)
    return table


def synonyms(word: str, language: str) -> list[str]:
    return _synonym_table(language).get(_key(word, language), [])


def inflections(word: str, language: str) -> list[str]:
    """Likely forms of a dictionary word. Some are no words at all, and match nothing."""
    if language == ITALIAN:
        root = word[:-3] if word.endswith(("are", "ere", "ire")) else word.rstrip("aeio")
        return [word, *(root + ending for ending in ("a", "e", "i", "o", "ato", "ata", "ati", "ate"))]
    root = word.removesuffix("e")
    doubles = (
        2 < len(word) <= 4 and word[-1] in "bdglmnprt" and word[-2] in "aeiou" and word[-3] not in "aeiou"
    )
    root += word[-1] * doubles
    noun = [f"{root}ion"] if root.endswith("t") and not doubles else []
    plural = f"{word[:-1]}ies" if word[-1] in "yi" else f"{word}es" if word[-1] in "sxh" else f"{word}s"
    return [word, plural, f"{root}ed", f"{root}ing", *noun]


def has_kana(text: str) -> bool:
    return any("\u3041" <= character <= "\u30ff" for character in text)
