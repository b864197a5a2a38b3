"""What search knows about English, Italian, Chinese and Japanese."""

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


def stems(words: list[str], language: str) -> list[str]:
    # A stemmer must not be shared between threads, and making one costs a microsecond.
    return list(Stemmer.Stemmer(language, 0).stemWords(words))


def inflections(word: str, language: str) -> list[str]:
    """Likely forms of a dictionary word. Some are no words at all, and match nothing."""
    if language == ITALIAN:
        if word.endswith(("are", "ere", "ire")):
            participle = word[:-3] + {"a": "at", "e": "ut", "i": "it"}[word[-3]]
            present = (word[:-3] + ending for ending in ("a", "e", "ano", "ono", "ando", "endo", "isce"))
            return [word, *present, *(participle + ending for ending in "aeio")]
        return [word, *(word[:-1] + ending for ending in "aeio" if word[-1] in "aeio")]
    root = word.removesuffix("e")
    doubles = (
        2 < len(word) <= 4 and word[-1] in "bdglmnprt" and word[-2] in "aeiou" and word[-3] not in "aeiou"
    )
    root += word[-1] * doubles
    noun = [f"{root}ion"] if root.endswith("t") and not doubles else []
    if word[-1] in "yi" and word[-2:-1] not in "aeou":
        plural, past = f"{word[:-1]}ies", f"{word[:-1]}ied"
    else:
        plural, past = f"{word}es" if word[-1] in "sxh" else f"{word}s", f"{root}ed"
    return [word, plural, past, f"{root}ing", *noun]


def english_forms(word: str) -> list[str]:
    """Likely forms of a word that may itself be inflected."""
    (stem,) = stems([word], ENGLISH)
    roots = (stem[:-1] + "y",) if stem.endswith("i") else (stem, f"{stem}e")
    guesses = list({word, *(form for root in roots for form in inflections(root, ENGLISH))})
    return sorted(form for form, its in zip(guesses, stems(guesses, ENGLISH), strict=True) if its == stem)


def has_kana(text: str) -> bool:
    return any("\u3041" <= character <= "\u30ff" for character in text)
