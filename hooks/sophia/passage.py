"""A piece of a prompt, with every place where a phrase of the routing table occurs in it."""

from . import words
from .table import unpack
from .typos import MIN_MISSPELT_LENGTH, correct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .table import Node, Table

# Indexes of the first word and of the word after the last.
Span = tuple[int, int]

PHRASE_END = ""
CLAUSE_START = "^"
MAX_SKIPPED_WORDS = 3


class Passage:
    def __init__(self, text: str, table: "Table", is_pasted: bool = False) -> None:
        self.is_pasted = is_pasted
        self.words: list[str] = []
        # For each word: its sentence, its clause, and how far into the text it stands.
        self.sentence: list[int] = []
        self.clause: list[int] = []
        self.offset: list[float] = []
        # The spans of each group of alternative phrases, by the group's number. A dict is an ordered set.
        self.spans: dict[int, dict[Span, None]] = {}
        self._table = table
        self._lay_out(words.split(text if text.isascii() else text.translate(table["characters"])))
        self._find_phrases()

    def quote(self, span: Span) -> str:
        spaced = [
            word if word >= words.FIRST_UNSPACED else f" {word} "
            for word in self.words[span[0] : span[1]]
            if word != CLAUSE_START
        ]
        return "".join(spaced).replace("  ", " ").strip()

    def _lay_out(self, pieces: list[str]) -> None:
        sentence = clause = 0
        offset = 0.0
        for piece in (".", *pieces, "."):
            if piece in words.BREAKS:
                sentence += piece in words.SENTENCE_ENDS and self.words[-1:] != [CLAUSE_START]
                clause += 1
                piece = CLAUSE_START
            elif len(piece) == 1 and not piece.isalnum():
                continue
            self.words.append(piece)
            self.sentence.append(sentence)
            self.clause.append(clause)
            self.offset.append(offset)
            # A Chinese word has about two characters.
            offset += 0.5 if piece >= words.FIRST_UNSPACED else 1
        self.offset.append(offset)

    def _find_phrases(self) -> None:
        """Walk the tree of phrases from every word at once. Plain loops, since this is the hot spot."""
        readings = {word: self._read(word) for word in set(self.words)}
        spans = self.spans
        # Each phrase under way: where it began, the node that it has reached, and the fillers just passed.
        begun: list[tuple[int, Node, int]] = []
        for index, word in enumerate(self.words):
            keys, branches, is_filler = readings[word]
            reached = []
            for start, node, _ in begun:
                for key in keys:
                    if key in node:
                        reached.append((start, node[key], 0))
            for branch in branches:
                reached.append((index, branch, 0))
            for start, node, _ in reached:
                if PHRASE_END in node:
                    span = start, index + 1
                    for group in node[PHRASE_END]:
                        if group in spans:
                            spans[group][span] = None
                        else:
                            spans[group] = {span: None}
            if is_filler:
                reached += [
                    (start, node, skips + 1) for start, node, skips in begun if skips < MAX_SKIPPED_WORDS
                ]
            begun = reached

    def _read(self, word: str) -> "tuple[list[str], list[Node], bool]":
        """The word's keys, the phrases that it may open, and whether it is a filler."""
        phrases = self._table["phrases"]
        keys = [word] if word == CLAUSE_START else words.keys(word)
        may_be_mistyped = not self.is_pasted and len(word) >= MIN_MISSPELT_LENGTH and word.isalpha()
        if may_be_mistyped and phrases.keys().isdisjoint(keys):
            correction = correct(word.lower(), self._table["spellings"])
            keys += words.keys(correction) if correction else []
        branches: list[Node] = []
        for key in keys:
            if key in phrases:
                if isinstance(branch := phrases[key], int):
                    branch = phrases[key] = unpack(self._table, branch)
                branches.append(branch)
        return keys, branches, keys[0] in self._table["fillers"]
