"""What search knows about English, Italian, Chinese and Japanese."""

import re

import Stemmer

from ..patterns import lazy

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
questo se serve servono si sia sono su sua sugli sui sul sull sulla sulle sullo suo tra un una uno
vengono viene voglio vorrei riesco suo loro"""
ENGLISH_FILLER = frozenset(_ENGLISH.split())
ITALIAN_FILLER = frozenset(_ITALIAN.split())

_LIGHT = """about across actually again against almost already also always another anyone anywhere around ask
automatically away back because best better between called cannot cause causes certain come comes correct
correctly currently didn doesn don down during easiest easily easy else entire even ever every everything
exactly example few find get gets getting give given gives go goes going good happen happens implemented
inside instead isn itself just keep kind know left let lets like look lot make makes mean means mine more
most much myself need needs normal nothing often ok okay once onto out over own particular people possible
proper properly put quickly rather really rid right say says see several simple simply somehow someone
somewhere specific still sure take takes tell thing things through too treat try trying turn under up
versus very vs wants whole won work works yet
abbastanza adesso altra altri altro ancora appena attraverso bene bisogna capire capisco certo conviene
davvero dentro dire dunque entro esiste esistono facendo fanno fatto funziona gia intendo invece lui mai
meglio mentre mette mettere metto migliore migliori molti molto ogni oppure ottenere ottengo pero piuttosto
poi possibile posto preso proprio qualche qualcosa qualcuno quanta quante quanti quella quelle quelli queste
questi sapere sempre semplicemente significa so soltanto sta stanno stato stessa stesso sto subito succede
tramite troppo tutta tutte tutti tutto uso utile va vale vanno verso via volta volte vuol
使用 需要 某个 时候 这个 那个 属于 没有 进行 用来 必要 打算 别人 还要 以免 不要 一直 到底 东西"""
_MILD = """after all before check defined different each long many no not only other two use used using while
without dopo prima senza solo usa usando usano usare"""
# Words of a question that its answer nearly always does without, and those that it has half of the time.
LIGHT_WORDS = frozenset(_LIGHT.split())
MILD_WORDS = frozenset(_MILD.split())
# Small words that do count when a query calls them by their kind: `the with statement`.
KEYWORDS = frozenset(
    {"and", "as", "do", "for", "from", "if", "in", "is", "not", "or", "where", "while", "with"}
)
AFTER_KEYWORD = frozenset({"block", "clause", "expression", "keyword", "loop", "operator", "statement"})

_DOUBLING = lazy(r" (?:[^aeiou ]{1,2}[aeiou][bdglmnprt]|(?P<longer>\w*+(?<=mit|fer|cur)))(?= )")
_TAKES_ES = lazy(r"s (?:(?<=[sx]s )|(?<=[cs]hs ))")
_TAKES_I = lazy(r"y(?<![aeou]y)(?=(s )|ed )")
_ITALIAN_VERB = lazy(r"(\w+)([aei])re ")
_ITALIAN_NOUN = lazy(r"(\w+)[aeio] ")
_VERB_ENDINGS = {
    "a": ["a", "ano", "ando", "ata", "ate", "ati", "ato", "azione"],
    "e": ["e", "ono", "endo", "uta", "ute", "uti", "uto"],
    "i": ["e", "ono", "endo", "isce", "ita", "ite", "iti", "ito"],
}


def stems(words: list[str], language: str) -> list[str]:
    # A stemmer must not be shared between threads, and making one costs a microsecond.
    return list(Stemmer.Stemmer(language, 0).stemWords(words))


def _italian_forms(spaced: str) -> str:
    verbs = [root + ending for root, kind in _ITALIAN_VERB.findall(spaced) for ending in _VERB_ENDINGS[kind]]
    return " ".join(verbs + [root + ending for root in _ITALIAN_NOUN.findall(spaced) for ending in "aeio"])


def _doubled(word: re.Match[str]) -> str:
    # `commit` doubles its last letter and `limit` does not. Only the stress tells, so both get both.
    return (word[0] if word["longer"] else "") + word[0] + word[0][-1]


def _english_forms(spaced: str) -> str:
    roots = _DOUBLING.sub(_doubled, f" {spaced}")[1:].replace("e ", " ")
    plurals = _TAKES_ES.sub("es ", spaced.replace(" ", "s "))
    regular = _TAKES_I.sub(lambda ending: "ie" if ending[1] else "i", plurals + roots.replace(" ", "ed "))
    nouns = "".join([f"{root}ion " for root in roots.split() if root[-1] == "t"])
    return regular + nouns + roots.replace(" ", "ing ")


def inflections(words: list[str], language: str) -> str:
    """Dictionary words and their likely forms, between spaces. Some are no words, and match nothing."""
    # A question has hundreds, so each rule is applied to all the words at once.
    spaced = " ".join([*words, ""])
    return spaced and spaced + (_italian_forms if language == ITALIAN else _english_forms)(spaced)


def english_forms(word: str) -> list[str]:
    """Likely forms of a word that may itself be inflected."""
    (stem,) = stems([word], ENGLISH)
    roots = [stem[:-1] + "y"] if stem.endswith("i") else [stem, f"{stem}e"]
    guesses = list({word, *inflections(roots, ENGLISH).split()})
    return sorted(form for form, its in zip(guesses, stems(guesses, ENGLISH), strict=True) if its == stem)


def has_kana(text: str) -> bool:
    return any("\u3041" <= character <= "\u30ff" for character in text)
