"""Cut a passage into the pieces that an excerpt is made of: sentences, a few lines, or a code block."""

from ..patterns import lazy
from .outline import outline
from .passages import CODE, COMMAND, PROSE, Passage

SHORTEST = 45
LONGEST = 380
LINES = 160
# A longer block is shown by the lines that matter.
WHOLE_BLOCK = 500

# The end of a sentence or paragraph, or the line break before a list item or a table's rule.
_END = r"""(?x)[.?!\n%s](?:
    (?<=\n)(?:[ \t\xa0]*+\n++|(?=[ ]*+(?:[-*+][ ]|[|+]-|<tr>)))
  | (?<=[.?!])(?<![.\d]\.)(?<!\.[a-z]\.)(?:[ ]*+\n++(?![ ]*+[a-z])|[ ]++(?![a-z|]))
  | (?<![.?!\n])[）」”]*+[ ]*+\n*+
)"""
_ASCII_END = lazy(_END % "")
_ANY_END = lazy(_END % "。？！")
# In code a full stop may be part of a statement, so only a blank line or a stop at a line's end counts.
_CODE_END = lazy(r"\n(?:[ \t]*+\n++|(?<=[.?!]\n))")
# In reStructuredText: an interactive session, or the indented block that `::` announces.
_LITERAL_BLOCK = lazy(r"[:>](?:(?<=>)>> .*+\n(?:.++\n?)*+|(?<=::)\n\n(?P<block>( ++).*+\n*+(?:\2.*+\n*+)*+))")

# Start, end, and whether it is PROSE or CODE.
Piece = tuple[int, int, int]


def shown_size(piece: str) -> int:
    """About how many bytes it takes in a reply, which drops indentation, padding and most of a rule."""
    return max(len(piece.encode()) - 2 * (piece.count("  ") + piece.count("--")), 10)


def _by_lines(text: str, start: int, end: int, content: int) -> list[Piece]:
    found = []
    while end - start > LONGEST:
        cut = (
            text.rfind("\n", start + SHORTEST, start + LINES) + 1
            or text.find("\n", start + LINES, start + LONGEST) + 1
            or text.rfind(" ", start + SHORTEST, start + LINES) + 1
            or start + LINES
        )
        found.append((start, cut, content))
        start = cut
    return [*found, (start, end, content)]


def _sentences(text: str, start: int, end: int, content: int) -> list[Piece]:
    found = []
    has_commands = content == PROSE and COMMAND.search(text, start, end)
    ends = _CODE_END if content == CODE else _ASCII_END if text.isascii() else _ANY_END
    for match in ends.finditer(text, start, end):
        cut = match.end()
        if has_commands and cut - start < LONGEST and COMMAND.match(text, cut - 1, end):
            continue
        if cut - start > LONGEST:
            found += _by_lines(text, start, cut, content)
        elif cut - start >= SHORTEST or (cut - start >= SHORTEST // 3 and match[0][0] > "~"):
            found.append((start, cut, content))
        else:
            continue
        start = cut
    return found + _by_lines(text, start, end, content) if text[start:end].strip() else found


def _code_blocks(text: str) -> list[tuple[int, int]]:
    if ("```" in text or "~~~" in text) and (fences := outline(text, code=False).fences):
        return fences
    blocks: list[tuple[int, int]] = []
    for match in _LITERAL_BLOCK.finditer(text):
        line = text.rfind("\n", 0, match.start()) + 1
        if not match["block"]:
            blocks.append((max(line, blocks[-1][1] if blocks else 0), match.end()))
        elif not text[line : match.start()].lstrip().startswith(".. "):
            blocks.append(match.span("block"))
    return blocks


def pieces(passage: Passage) -> list[Piece]:
    text = passage.text
    if passage.content != CODE | PROSE:
        return _sentences(text, 0, len(text), passage.content)
    found = []
    done = 0
    for start, end in _code_blocks(text):
        found += _sentences(text, done, start, PROSE)
        found += [(start, end, CODE)] if end - start <= WHOLE_BLOCK else _by_lines(text, start, end, CODE)
        done = end
    return found + _sentences(text, done, len(text), PROSE)
