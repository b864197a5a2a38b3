"""How much a prompt resembles the labelled prompts of each route, by a small linear model.

Signals catch what somebody thought of listing. The model catches some of the rest, and doubts a signal
in a prompt that otherwise reads like one that needs no hint.
"""

from .passage import CLAUSE_START, Passage
from .stems import stem
from .table import unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .table import Table

NO_ROUTE = "none"
BIAS = "*"
# Weights are whole numbers in units of 1/SCALE, and are kept as bytes around ZERO.
SCALE = 25
ZERO = 128
E = 2.718281828459045
# No labelled prompt is this long, so the model has nothing to say of one that is.
MAX_WORDS = 120
USUAL_FEATURES = 30
# Joins the forms that stemming leaves apart, within a language and across two: "delegation", "delegalo".
PREFIX_LENGTH = 4
# Weights are stored in this many parts, so that a prompt unpacks only those it can use. A prime.
SHELVES = 1021


def features(prose: Passage, refused: set[int], table: "Table") -> set[str]:
    """Stems, pairs of them, the starts of long words, and the groups of phrases that occur."""
    found = {BIAS}
    previous = ""
    for index, word in enumerate(prose.words):
        current = "" if index in refused else stem(word.lower())
        if previous and current:
            found.add(f"{previous} {current}")
        if len(current) > PREFIX_LENGTH:
            found.add(current[:PREFIX_LENGTH] + "-")
        found.add(current)
        previous = current
    names = unpack(table, table["group_names"])
    found.update(
        names[group]
        for group, spans in prose.spans.items()
        if any(span[1] - 1 not in refused for span in spans)
    )
    return found - {"", CLAUSE_START}


def likeness(prose: Passage, refused: set[int], table: "Table") -> dict[str, float]:
    """A probability for each route that the model knows and for NO_ROUTE; nothing for a long prompt."""
    if prose.offset[-1] > MAX_WORDS:
        return {}
    rows = [
        row
        for feature in features(prose, refused, table)
        if (row := unpack(table, table["shelves"][shelf(feature)]).get(feature))
    ]
    scores = [sum(column) * damping(len(rows)) / SCALE for column in zip(*rows, strict=True)]
    return dict(zip(table["labels"], softmax(scores), strict=True))


def shelf(feature: str) -> int:
    # hash() differs from one process to the next.
    return int.from_bytes(feature.encode("utf-8", "replace")) % SHELVES


def damping(count: int) -> float:
    """What each of `count` features counts for, so that a long prompt is no surer than a short one."""
    return float((USUAL_FEATURES / max(count, 8)) ** 0.5)


def softmax(scores: list[float]) -> list[float]:
    highest = max(scores)
    # Importing math would cost more than this whole module.
    odds: list[float] = [E ** (score - highest) for score in scores]
    total = sum(odds)
    return [value / total for value in odds]
