"""Measure what speaks for each piece of a passage being the answer."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..patterns import lazy
from .definitions import declares, explains
from .intent import ASIDES, CONDITIONS, CUES, FACTS, LIMITS, OFFERS
from .passage_clues import PassageReader, Reading
from .passages import CODE, COMMAND
from .pieces import Piece, pieces, shown_size

_USUAL_BYTES = 150
# So many pieces after a heading may answer for its words, with none of their own.
_LEADING = 3
# What ends a sentence, or the row of a table.
_STOPS = ("|", ".", "。", "!", "?", "！", "？")
# Apparatus is a table of contents, an index entry, a note of a version, a link's definition or a comment.
_OPENING = lazy(
    r"""(?x)\s*+(?:
    (?P<apparatus>[\dA-Z]\d?\.\d.*\n\s*[\dA-Z]\d?\. | \[[^\]]*\]:[ ] | <!--
        | \.\.[ ](?:index|seealso|\w+author|_|version|deprecated))
  | (?P<row>[|+][-=|: ]|\|\w|<t[rd]\b)
  | (?P<pointer>See[ ]|Vedere[ ]|For[ ]more[ ])
  | (?P<lower>[a-z]))"""
)
_REMARK = lazy(r'\A\s*+(?:#|//|/?\*)[ *]|"""|\w\.\n')


class PieceClues(NamedTuple):
    """Those from `own` to `elsewhere` are weights of terms."""

    passage_score: float
    # In the piece and not in the heading. Each further one adds less.
    own: float
    own_squared: float
    own_and_in_heading: float
    before: float
    after: float
    # In the passage, where they have been counted already.
    elsewhere: float
    has_no_term: float
    density: float
    frequency: float
    # It starts the section that the query names, or defines a name or symbol in the query.
    leads_named: float
    declares: float
    # It is of the kind that the question wants. A summary is the first sentence of a definition.
    summary_for_how: float
    condition_for_why: float
    limit_for_whether: float
    offer_for_how: float
    fact_for_how: float
    fact_for_whether: float
    is_aside: float
    is_signature: float
    is_sentence: float
    # In code, a comment or docstring.
    is_remark: float
    announces: float
    is_example: float
    is_apparatus: float
    is_row: float
    is_pointer: float
    is_fragment: float
    place: float
    excess_length: float
    length: float


def read_pieces(
    reader: PassageReader, reading: Reading, score: float
) -> Iterator[tuple[Piece, int, tuple[float, ...]]]:
    """Each piece with its size in a reply and its PieceClues, as a plain tuple because there are hundreds."""
    passage, in_heading, names = reading.passage, reading.in_heading, reading.declared
    weights, text, is_code = reader.weights, passage.text, passage.content == CODE
    how, why, whether = reader.query.intent
    is_question = reader.query.is_sentence
    spans = pieces(passage)
    texts = [text[start:end] for start, end, _ in spans]
    finds = list(map(reader.matcher.find_each, texts))
    news = [0, *[find[0] & ~in_heading for find in finds], 0]
    # In a manual, what is no sentence is a heading or a list. Code and output have no sentences.
    is_manual = not is_code and reading.source.kind not in ("output", "journal")
    is_defined = declares if is_code else explains
    name_at = text.find(passage.name) if is_code else 0
    signature = sum([end <= name_at for _, end, _ in spans]) if passage.opens else -2
    last_leading = max(signature, 0) + _LEADING
    awaits_summary = reading.is_definition and is_manual
    elsewhere, has_commands = weights[reading.in_text & ~in_heading], bool(COMMAND.search(text))
    for place, (span, piece, (found, _, total, words)) in enumerate(zip(spans, texts, finds, strict=True)):
        before, new, after = news[place], news[place + 1], news[place + 2]
        ending = piece.rstrip()[-1:] if is_manual and not (has_commands and COMMAND.search(piece)) else "."
        is_summary = awaits_summary and ending in _STOPS
        awaits_summary = awaits_summary and not is_summary
        if not (found or before or after or (in_heading and place <= last_leading)):
            continue
        kind = match.lastgroup if is_manual and (match := _OPENING.match(piece)) else None
        size, cues = shown_size(piece), CUES.intersection(words)
        length = math.log(size / _USUAL_BYTES)
        yield (
            span,
            size,
            (
                score,
                own := weights[new],
                own * own,
                weights[found & in_heading],
                weights[before & ~new],
                weights[after & ~new],
                elsewhere,
                not found,
                total / (len(words) + 5),
                total / math.sqrt(len(words) + 5),
                reading.named**2 if 0 <= place - signature < 2 else 0,
                reader.share_declared(found)
                if names and any(is_defined(piece, name) for name in names)
                else 0,
                how and is_summary,
                why and not CONDITIONS.isdisjoint(cues),
                (why or whether) and not LIMITS.isdisjoint(cues),
                how and not OFFERS.isdisjoint(cues),
                how and not FACTS.isdisjoint(cues),
                (why or whether) and not FACTS.isdisjoint(cues),
                not ASIDES.isdisjoint(cues),
                is_code and place == signature,
                ending in _STOPS,
                is_code and is_question and bool(_REMARK.search(piece)),
                ending == ":",
                span[2] == CODE and not is_code,
                kind == "apparatus",
                kind == "row",
                kind == "pointer",
                kind == "lower",
                math.log(place + 1),
                length if length > 0 else 0,
                length,
            ),
        )
