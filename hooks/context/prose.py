"""Pick the user's own sentences out of a prompt, leaving what was pasted into it."""

from .excerpts import byte_size, clip, one_line
from .pasted import is_code, is_output, typed_lines, without_bullet

MAX_SENTENCE_BYTES = 300
ABBREVIATIONS = (" e.g.", " i.e.", " vs.", " es.", " cfr.", " approx.", " dr.", " mr.", " dott.", " incl.")
CLOSERS = {"`": "`", "“": "”", "「": "」", "«": "»"}


class Sentence:
    def __init__(self, text: str, heading: str = "", follows: bool = False) -> None:
        self.text = text
        # The line that introduces the list which this sentence is in.
        self.heading = heading
        # Nothing was left out between the sentence before and this one.
        self.follows = follows
        # The lines on both sides were pasted, so this one may have been too.
        self.amid_output = False


def own_sentences(prompt: str) -> list[Sentence]:
    sentences: list[Sentence] = []
    heading, follows = "", False
    lines = _unwrap(typed_lines(prompt))
    for index, line in enumerate(lines):
        if line is None:
            heading, follows = "", False
        elif line:
            item = without_bullet(line)
            for text in _split(one_line(item)):
                # A log or a JSON document may also be pasted into the middle of a line.
                is_own = not is_code(text) and (item.startswith(text[:8]) or not is_output(text))
                if is_own:
                    sentences.append(Sentence(text, heading if item != line else "", follows))
                    sentences[-1].amid_output = index > 0 and lines[index - 1 : index + 2].count(None) == 2
                follows = is_own
            if item == line and sentences:
                heading = sentences[-1].text if line.endswith((":", "：", ":**")) or line[0] == "#" else ""
    return sentences


def join_sentences(first: str, second: str) -> str:
    return first + second if not first or first[-1] in "。！？，；" else f"{first} {second}"


def _unwrap(lines: list[str | None]) -> list[str | None]:
    """Join the lines of a sentence that an editor wrapped."""
    joined: list[str | None] = []
    for line in lines:
        last = joined[-1] if joined else None
        if line and last and 55 < len(last) < 400 and last[-1] not in ".!?:;。！？：" and line[0].islower():
            joined[-1] = f"{last} {line}"
        else:
            joined.append(line)
    return joined


def _split(line: str) -> list[str]:
    for end in (". ", "! ", "? ", "。", "！", "？"):
        line = line.replace(end, end + "\n")
    sentences: list[str] = []
    for piece in filter(None, line.split("\n")):
        if sentences and len(sentences[-1]) < MAX_SENTENCE_BYTES and _is_unfinished(sentences[-1]):
            sentences[-1] += piece
        else:
            sentences.append(piece)
    return [part for sentence in sentences for part in _clauses(sentence.strip())]


def _is_unfinished(text: str) -> bool:
    return f" {text[-10:].lower().rstrip()}".replace("(", " ").endswith(ABBREVIATIONS) or any(
        text.count(opener) % 2 if opener == closer else text.count(opener) > text.count(closer)
        for opener, closer in CLOSERS.items()
    )


def _clauses(sentence: str) -> list[str]:
    """A run-on sentence in parts that each fit the brief, cut at punctuation where there is any."""
    if byte_size(sentence) <= MAX_SENTENCE_BYTES:
        return [sentence] if sentence else []
    parts, start = [], 0
    while part := sentence[start : start + MAX_SENTENCE_BYTES + 1]:
        if byte_size(part) > MAX_SENTENCE_BYTES:
            part = clip(part, MAX_SENTENCE_BYTES)[:-1]
            cut = max(part.rfind(mark) for mark in ("; ", ", ", "；", "，"))
            part = part[: cut + 1] if cut > len(part) // 4 else part
        parts.append(part.strip())
        start += len(part)
    return list(filter(None, parts))
