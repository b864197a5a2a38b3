"""Rank in two steps: passages by the terms that they hold, then the pieces of the best by a closer look."""

import heapq
import re
from typing import NamedTuple

from .corpus import Corpus
from .passages import CODE, TITLE_SEPARATOR, Passage
from .pieces import Piece, pieces
from .query import Query
from .store import Source, topic
from .terms import SYNONYM
from .words import findable, plain, words

CANDIDATES = 30
COMMON = 0.15
TITLE_ONLY = 0.7
TITLE_TOO = 0.3
LATER = 0.0

# How much a term counts for a piece when it is not in the piece itself.
IN_NEIGHBOUR = 0.45
IN_PASSAGE = 0.3
IN_NAME = 0.7
IN_TITLE = 0.55
BOTH = 0.2
ADJACENT = 0.2
NAMED = 0.25
DEFINED = 0.3
LEAD = 0.08
LENGTH = 0.1
EXAMPLE = 0.9

# For each term that is present, by its position in the query: how well the form found stands in for it.
Strengths = dict[int, float]


class Match(NamedTuple):
    score: float
    # The share of the query's weight that is found in and around the piece.
    coverage: float
    key: int
    source: Source
    passage: Passage
    piece: Piece


def _candidates(corpus: Corpus, query: Query, count: int) -> list[int]:
    scores: dict[int, float] = {}
    known = scores.get
    telling = 0
    for term in sorted(query.terms, key=lambda term: term.count):
        if telling >= 3 and term.count > max(COMMON * corpus.size, 200):
            break
        telling += term.count > 0 and not term.bonus
        body = corpus.holding(term.phrases, "body") if term.passages is None else term.passages
        title = corpus.holding(term.phrases, "title")
        weak = corpus.holding(term.stand_ins, "body") - body - title
        for keys, strength in (
            (body, 1),
            (title - body, TITLE_ONLY),
            (title & body, TITLE_TOO),
            (weak, SYNONYM),
        ):
            weight = term.weight * strength
            for key in keys if corpus.allowed is None else keys & corpus.allowed:
                scores[key] = known(key, 0.0) + weight
    return heapq.nlargest(count, sorted(scores), key=scores.__getitem__)


class _Matcher:
    """Finds a query's terms in short texts."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.weights = [term.weight for term in query.terms]
        self.needed = [0 if term.bonus else term.weight for term in query.terms]
        self.total = sum(self.needed) or 1
        self.by_word: dict[str, list[tuple[int, float]]] = {}
        self.fragments = []
        self.literals = [(number, term.literal) for number, term in enumerate(query.terms) if term.literal]
        order = [number for number, term in enumerate(query.terms) if not term.bonus]
        self.following = dict(zip(order, order[1:], strict=False))
        for number, term in enumerate(query.terms):
            for word, strength in term.words.items():
                self.by_word.setdefault(word, []).append((number, strength))
            self.fragments += [(number, *each) for each in term.fragments.items()]
        self.vocabulary = set(self.by_word)

    def find(self, text: str) -> tuple[Strengths, float]:
        """The terms in the text, and the weight of those that stand together as they do in the query."""
        its_words = findable(text)
        found: Strengths = {}
        present = self.vocabulary.intersection(its_words)
        for word in present:
            for number, strength in self.by_word[word]:
                if strength > found.get(number, 0):
                    found[number] = strength
        if self.fragments:
            joined = f" {' '.join(its_words)} "
            for number, fragment, strength in self.fragments:
                if fragment in joined and strength > found.get(number, 0):
                    found[number] = strength
        for number, literal in self.literals:
            if literal in text:
                found[number] = 1.0
        return found, self._together(its_words, present) if len(present) > 1 else 0

    def _together(self, its_words: list[str], present: set[str]) -> float:
        places = [
            (place, self.by_word[word][0][0]) for place, word in enumerate(its_words) if word in present
        ]
        near: dict[tuple[int, int], float] = {}
        for (place, one), (later, other) in zip(places, places[1:], strict=False):
            if later - place <= 3 and one != other:
                in_order = self.following.get(one) == other
                closeness = (1 if in_order else 0.5) * (1 if later - place == 1 else 0.7)
                near[one, other] = max(near.get((one, other), 0), closeness)
        return sum(
            min(self.weights[one], self.weights[other]) * close for (one, other), close in near.items()
        )


_DEFINING = re.compile(
    r"\s*(?:#\s*define\s+|(?:(?:export|const|let|var|static|final)\s+)*)|[A-Za-z_][\w()]*(?: [\w*]+)* \**"
)


def _defines(text: str, name: str) -> bool:
    """Whether a line of this code gives the name a value, or declares it as C does."""
    start = 0
    while (found := text.find(name, start)) >= 0:
        start = found + len(name)
        before, after = text[text.rfind("\n", 0, found) + 1 : found], text[start : start + 4]
        if _DEFINING.fullmatch(before):
            if (
                "define" in before
                or not before.strip()
                or before.split()[0] in ("export", "const", "let", "var")
            ):
                if (
                    after[:1].isspace()
                    if "define" in before
                    else re.match(" ?=[^=]|: ", after) and before in ("", before.lstrip())
                ):
                    return True
            elif after.lstrip().startswith(("(", "OF(")):
                return True
    return False


def _matches(matcher: _Matcher, key: int, source: Source, passage: Passage, content: int) -> list[Match]:
    weights, needed = matcher.weights, matcher.needed
    parts = pieces(passage)
    texts = [passage.text[piece.start : piece.end] for piece in parts]
    found = [matcher.find(text) for text in texts]
    name = passage.title.rpartition(TITLE_SEPARATOR)[2].partition("(")[0]
    in_name = matcher.find(name)[0]
    in_title = matcher.find(f"{topic(source.label)} {passage.title}")[0]
    titled = {
        number: max(IN_TITLE * strength, IN_NAME * in_name.get(number, 0))
        for number, strength in in_title.items()
    }
    around = dict(titled)
    anywhere = dict(in_title)
    for strengths, _ in found:
        for number, strength in strengths.items():
            around[number] = max(around.get(number, 0), IN_PASSAGE * strength)
            anywhere[number] = max(anywhere.get(number, 0), strength)
    coverage = sum(needed[number] * strength for number, strength in anywhere.items()) / matcher.total
    own = "".join(words(plain(name.rpartition(".")[2])))
    named = 0.0
    if own in matcher.query.names:
        named = sum(needed[number] * strength for number, strength in in_name.items())
    opens = -1
    if name and (at := passage.text.find(name)) >= 0:
        opens = next((index for index, piece in enumerate(parts) if piece.end > at), -1)
        if opens > 0 and passage.content != CODE or passage.content == CODE and not passage.opens:
            opens = -1
    matches = []
    for index, piece in enumerate(parts):
        if not piece.content & content:
            continue
        strengths, together = found[index]
        credit = dict(around)
        for near, _ in found[max(index - 1, 0) : index + 2]:
            for number, strength in near.items():
                credit[number] = max(credit[number], IN_NEIGHBOUR * strength)
        for number, strength in strengths.items():
            credit[number] = max(credit[number], strength) + BOTH * titled.get(number, 0)
        score = sum(weights[number] * strength for number, strength in credit.items()) + ADJACENT * together
        score += NAMED * named
        if 0 <= opens <= index <= opens + 1:
            score += LEAD * score + DEFINED * named * (1 if index == opens else 0.5)
        if passage.content == CODE and any(
            _defines(texts[index], each) for each in matcher.query.identifiers
        ):
            score += (NAMED + DEFINED) * matcher.total
        if piece.content == CODE and passage.content != CODE:
            score *= EXAMPLE
        score *= (150 / max(150, len(texts[index].encode()))) ** LENGTH
        matches.append(Match(score, coverage, key, source, passage, piece))
    return matches


def rank(corpus: Corpus, query: Query, limit: int, content: int) -> list[Match]:
    """The pieces that may answer the query, best first."""
    keys = _candidates(corpus, query, max(CANDIDATES, 3 * limit))
    matcher = _Matcher(query)
    passages = corpus.passages(keys)
    matches = [
        match
        for key in keys
        for match in _matches(matcher, key, corpus.source_of(key), passages[key], content)
    ]
    return sorted(matches, key=lambda match: -match.score)
