"""Pick the user's own sentences out of a prompt, leaving what was pasted into it."""

from .excerpts import byte_size, clip, one_line

MAX_SENTENCE_BYTES = 300
# Editor extensions put the open files in front of what the user typed.
IDE_REQUEST = "## My request for Codex:"
FENCES = ("```", "~~~")
BULLETS = ("- ", "* ", "• ", "+ ")
LOG_LEVELS = (
    *("error", "err", "warn", "warning", "info", "debug", "trace", "fatal", "critical", "notice", "severe"),
    *("panic", "failed", "fail", "passed", "pass", "hint", "help", "usage", "remote", "deprecated"),
    *("errore", "avviso", "错误", "警告"),
)
OUTPUT_STARTS = (
    *(">", "$ ", "|", "@@", "+++", "---", "===", "E  ", "//", "/*", "*/", "{", "}", "</", "-->", "-- "),
    *('File "', "Traceback ", "Caused by", "npm ERR", "npm WARN", "npm error", "npm warn", "diff --git"),
)
ABBREVIATIONS = (" e.g.", " i.e.", " vs.", " es.", " cfr.", " approx.", " dr.", " mr.", " dott.", " incl.")
CLOSERS = {"`": "`", "“": "”", "「": "」", "«": "»"}


class Sentence:
    def __init__(self, text: str, heading: str = "", follows: bool = False) -> None:
        self.text = text
        # The line that introduces the list which this sentence is in.
        self.heading = heading
        # Nothing was left out between the sentence before and this one.
        self.follows = follows


def own_sentences(prompt: str) -> list[Sentence]:
    sentences: list[Sentence] = []
    heading, follows = "", False
    for line in _unwrap(_typed_lines(prompt.rpartition(IDE_REQUEST)[2])):
        if line is None:
            heading, follows = "", False
        elif line:
            item = _without_bullet(line)
            for text in _split(one_line(item)):
                sentences.append(Sentence(text, heading if item != line else "", follows))
                follows = True
            if item == line and sentences:
                heading = sentences[-1].text if line.endswith((":", "：", ":**")) or line[0] == "#" else ""
    return sentences


def _typed_lines(prompt: str) -> list[str | None]:
    """The prompt's lines, with None for each that is code, a quotation or a program's output."""
    lines: list[str | None] = []
    fenced = False
    for raw in prompt.splitlines():
        line = raw.strip()
        if line.startswith(FENCES) or line.endswith(FENCES):
            fenced ^= sum(map(line.count, FENCES)) % 2 == 1
            lines.append(line.partition("```")[0].partition("~~~")[0].strip() or None if fenced else None)
        elif not line:
            lines.append("")
        elif fenced or (raw.startswith(("    ", "\t")) and _without_bullet(line) == line):
            lines.append(None)
        else:
            lines.append(None if _is_output(line) else line)
    return lines


def _is_output(line: str) -> bool:
    if line.startswith(OUTPUT_STARTS) or line.endswith(("{", "}", ");", '",')):
        return True
    first, _, rest = _without_bullet(line)[:200].partition(" ")
    name = first.strip("[]():：").partition("[")[0].partition("：")[0]
    if name.lower() in LOG_LEVELS and (name != first or name.isupper()):
        return True
    is_stamp = sum(map(str.isdigit, first[:24])) >= 4 and any(sign in first[:24] for sign in ":-/[")
    is_location = first.endswith(":") and (
        first.count(":") > 1 or name.endswith(("Error", "Exception", "Warning"))
    )
    if first.isascii() and (is_location or (is_stamp and (first[0] in "[0123456789" or ":" in first))):
        return True
    words = rest.split(maxsplit=4)[:4]
    if any(word.strip("[]:") in ("ERROR", "WARN", "WARNING", "INFO", "DEBUG", "FATAL") for word in words):
        return not first.isalpha() or any(word.count(":") == 2 for word in words)
    sample = line[:400]
    signs = sum(map(sample.count, "=(){}[]<>|\\;\t"))
    return signs * 8 > len(sample) or (len(line) > 200 and sample.isascii() and sample.count(" ") < 10)


def _without_bullet(line: str) -> str:
    if line.startswith(BULLETS):
        return line[2:].strip()
    rest = line.lstrip("0123456789")
    if 0 < len(line) - len(rest) < 3 and rest.startswith((". ", ") ", "、", "）")):
        return rest[1:].strip()
    return line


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
