"""A piece of a prompt, with every place where a phrase of the routing table occurs in it."""

import marshal
from os.path import commonprefix

from . import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .table import Node, Table

# Indexes of the first word and of the word after the last.
Span = tuple[int, int]

PHRASE_END = ""
CLAUSE_START = "^"
MAX_SKIPPED_WORDS = 3
MIN_MISSPELT_LENGTH = 5
# A shorter word with a letter more or less is too often another word: "contact" and "contract".
MIN_LENGTH_FOR_SLIPS = 9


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
            keys += self._corrections(word.lower())
        for key in keys:
            # Each first word's phrases are stored apart, so that a prompt unpacks only those it can use.
            if key in self._table["phrases"] and key not in self._branches:
                self._branches[key] = marshal.loads(self._table["phrases"][key])
        return keys

    def _corrections(self, word: str) -> list[str]:
        """The known word that `word` is with two letters swapped or, if it is long, one too many or too few."""
        known = self._table["spellings"]
        for candidate in known.get(f"{word[0]}{len(word)}", "").split():
            if _is_swapped(word, candidate):
                return words.keys(candidate)
        if len(word) >= MIN_LENGTH_FOR_SLIPS:
            for length in (len(word) + 1, len(word) - 1):
                for candidate in known.get(f"{word[0]}{length}", "").split():
                    if _lacks_a_letter(*sorted((word, candidate), key=len)):
                        return words.keys(candidate)
        return []


def _is_swapped(word: str, other: str) -> bool:
    if word[-1] not in other[-2:] or word[1] not in other[1:3]:
        return False
    start = len(commonprefix([word, other]))
    return (
        word[start : start + 2] == other[start : start + 2][::-1] and word[start + 2 :] == other[start + 2 :]
    )


def _lacks_a_letter(short: str, long: str) -> bool:
    if short[-1] != long[-1]:
        return False
    start = len(commonprefix([short, long]))
    return short[start:] == long[start + 1 :]
