"""What search knows about English, Italian, Chinese and Japanese."""

import re
from functools import cache
from pathlib import Path

import Stemmer

ENGLISH, ITALIAN, UNSPACED = "english", "italian", "unspaced"

_ENGLISH = """a about am an and any anything are as at be been being but by can could did do does doing done
for from had has have how i if in into is it its me my of on one or our please s shall should so some
something such t than that the their them then there these they this those to us ve want was way we were what
whats when where whether which who whom whose why will with would you your"""
_ITALIAN = """a ad agli ai al all alla alle allo anche c che chi ci cio col come con cos cosa cui d da dagli
dai dal dall dalla dalle degli dei del dell della delle dello deve devo di dove e ed essere fa faccio fare gli
ha hanno ho i il in l la le lo ma mi mia mie miei mio modo ne negli nei nel nell nella nelle non o per perche
piu posso possono puo qual quale quali quando quanto quello questa questo se serve servono si sia sono su sua
sugli sui sul sull sulla sulle suo tra un una uno vengono viene voglio vorrei"""
ENGLISH_FILLER = frozenset(_ENGLISH.split())
ITALIAN_FILLER = frozenset(_ITALIAN.split())

# Question words and particles. They also mark where a word ends, in scripts that have no spaces.
CHINESE_FILLER = re.compile(
    "怎么样|怎么办|为什么|是什么|有什么|有没有|怎么|怎样|如何|什么|哪些|哪个|哪里|是否|能否|可以|应该|请问|一个|一下"
    "|我们|我想|多少|[的了吗呢吧我把]"
)
JAPANESE_FILLER = re.compile("方法|場合|教えて|[\u3041-\u309f]+|何")
KANA = re.compile("[\u3041-\u30ff]")
KATAKANA_RUN = re.compile("([\u30a1-\u30ff]+)")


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
    return [word, f"{word}s", f"{root}ed", f"{root}ing"]


_LIGHT = """happen happens mean means get make use using used tell find out give need know work works like just
still also there without inside up back another everything all each not no don doesn didn isn won cannot really
actually possible defined implemented example best good right correct many much often already
usare significa vuol dire succede funziona senza tramite ancora tutto tutti bisogna possibile
使用 需要 没有 进行 用来 必要"""
# Words of a question that its answer often does without.
LIGHT_WORDS = frozenset(_LIGHT.split())
