"""A piece of a prompt, with every place where a phrase of the routing table occurs in it."""

import marshal

from . import words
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
    def __init__(self, text: str, table: "Table") -> None:
        self.words: list[str] = []
        # For each word: its sentence, its clause, and how far into the text it stands.
        self.sentence: list[int] = []
        self.clause: list[int] = []
        self.offset: list[float] = []
        # The spans of each group of alternative phrases, by the group's number.
        self.spans: dict[int, list[Span]] = {}
        self._table = table
        self._branches: dict[str, Node] = {}
        self._lay_out(words.split(text.translate(table["characters"])))
        self._find_phrases()

    def quote(self, span: Span) -> str:
        chosen = (word for word in self.words[slice(*span)] if word != CLAUSE_START)
        return (
            "".join(word if word >= words.FIRST_UNSPACED else f" {word} " for word in chosen)
            .replace("  ", " ")
            .strip()
        )

    def _lay_out(self, pieces: list[str]) -> None:
        sentence = clause = 0
        offset = 0.0
        for piece in (".", *pieces, "."):
            if piece in words.SENTENCE_ENDS or piece in words.CLAUSE_ENDS:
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
        keys_of = {word: self._keys(word) for word in set(self.words)}
        fillers = self._table["fillers"]
        begun: list[tuple[int, Node, int]] = []
        for index, word in enumerate(self.words):
            keys = keys_of[word]
            reached = [(start, node[key], 0) for start, node, _ in begun for key in keys if key in node]
            reached += [(index, self._branches[key], 0) for key in keys if key in self._branches]
            for start, node, _ in reached:
                for group in node.get(PHRASE_END, ()):
                    self.spans.setdefault(group, []).append((start, index + 1))
            if keys[0] in fillers:
                reached += [
                    (start, node, skips + 1) for start, node, skips in begun if skips < MAX_SKIPPED_WORDS
                ]
            begun = reached

    def _keys(self, word: str) -> list[str]:
        keys = [word] if word == CLAUSE_START else words.keys(word)
        if (
            len(word) >= MIN_MISSPELT_LENGTH
            and word.isalpha()
            and self._table["phrases"].keys().isdisjoint(keys)
        ):
            correction = correct(word.lower(), self._table["spellings"])
            keys += words.keys(correction) if correction else []
        for key in keys:
            # Each first word's phrases are stored apart, so that a prompt unpacks only those it can use.
            if key in self._table["phrases"] and key not in self._branches:
                self._branches[key] = marshal.loads(self._table["phrases"][key])
        return keys
