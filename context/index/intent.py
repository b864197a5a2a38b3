"""What kind of answer a question wants, and the words that mark a sentence as one."""

from typing import NamedTuple

from ..patterns import lazy

_ASKS_HOW = lazy(
    r"^(?:how (?:do|can|to|should)|come |(?:what|which) (?:function|method))|怎[么样]|如何|には|たい"
)
_ASKS_WHY = lazy(r"\b(?:happens?|why|when|if|perch[eé]|succede|quando|se)\b|为什么|なぜ")
_ASKS_WHETHER = lazy(r"^(?:can|does|is|are|do|will|should|posso|si può|è) |吗|是否|ますか")
_QUESTION = lazy(r"^(?:wh|how|can|does|is)|[?？]")

CONDITIONS = frozenset(b"if when because unless se quando poiche".split())
LIMITS = frozenset(b"not no never cannot only must non solo mai deve".split())
# A sentence that offers a way to do something, one that states a fact, and one that walks through an example.
OFFERS = frozenset(
    b"""can use meth method func function option argument parameter flag available given true provides specify
    usare puo possibile comando opzione""".split()
)
FACTS = frozenset(b"is are not will has may note sono non".split())
ASIDES = frozenset(
    b"example examples above below see we now our foo section how esempio vedere sezione".split()
)
CUES = CONDITIONS | LIMITS | OFFERS | FACTS | ASIDES


class Intent(NamedTuple):
    how: bool
    why: bool
    whether: bool


def intent_of(text: str, *, is_sentence: bool) -> Intent:
    text = text.strip().lower()
    # `delete a folder` asks how, too.
    is_task = is_sentence and not _QUESTION.search(text)
    return Intent(
        is_task or bool(_ASKS_HOW.search(text)),
        bool(_ASKS_WHY.search(text)),
        bool(_ASKS_WHETHER.search(text)),
    )
