"""Answer queries from a corpus."""

from .corpus import Corpus
from .words import indexable, words


def answer(corpus: Corpus, query: str, *, limit: int, budget: int, content: int, timeline: bool) -> str:
    scores: dict[int, float] = {}
    for word in words(indexable(query)):
        keys = corpus.holding([word], "body")
        for key in keys if corpus.allowed is None else keys & corpus.allowed:
            scores[key] = scores.get(key, 0) + 1 / len(keys)
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    hits = [
        f"[{corpus.source_of(key).label}] excerpt, L{passage.line}\n{passage.text[: budget // limit]}"
        for key, passage in corpus.passages(best).items()
    ]
    return "\n".join(hits) or "No match."
