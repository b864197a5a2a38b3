"""Tell the lines that a user typed from the code, logs and quotations pasted between them."""

from ..prompts import FENCES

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
SPOKEN_WARNINGS = ("Warning: ", "WARNING: ", "Notice: ", "Critical: ", "CRITICAL: ", "Avviso: ", "警告：")


def typed_lines(prompt: str) -> list[str | None]:
    """The prompt's lines, with None for each that is code, a quotation or a program's output."""
    lines: list[str | None] = []
    fenced = False
    raw_lines = prompt.splitlines()
    fences_left = sum(map(prompt.count, FENCES))
    for raw in raw_lines:
        line = raw.strip()
        if line.startswith(FENCES) or line.endswith(FENCES):
            fences = sum(map(line.count, FENCES))
            fences_left -= fences
            # A fence that is never closed must not swallow the rest of the prompt.
            fenced = fenced != fences % 2 and fences_left > 0
            lines.append(_around_fence(line, closes=not fenced and fences == 1))
        elif not line:
            lines.append("")
        elif fenced or (raw.startswith(("    ", "\t")) and not _reads_as_prose(line)):
            lines.append(None)
        else:
            lines.append(None if is_output(line) else line)
    for index, raw in enumerate(raw_lines):
        # On its own, "Warning: ..." is the user speaking.
        if raw.startswith(SPOKEN_WARNINGS) and lines[max(0, index - 1) : index + 2].count(None) == 1:
            lines[index] = raw.strip()
    return lines


def _around_fence(line: str, closes: bool) -> str | None:
    """What the user wrote on the same line: before an opening fence, or after a closing one."""
    parts = line.replace("~~~", "```").split("```")
    return (parts[-1] if closes else " ".join(parts[::2])).strip("`~ ") or None


def is_output(line: str) -> bool:
    """Whether `line` starts as a log entry, a diagnostic or a quotation does."""
    if line.startswith(OUTPUT_STARTS):
        return True
    first, _, rest = without_bullet(line)[:200].partition(" ")
    name = first.strip("[]():：").partition("[")[0].partition("：")[0]
    if name.lower() in LOG_LEVELS and (name != first or name.isupper()):
        return True
    is_stamp = sum(map(str.isdigit, first[:24])) >= 4 and (":" in line[:24] or first.startswith("["))
    is_location = first.endswith(":") and (
        first.count(":") > 1 or name.endswith(("Error", "Exception", "Warning"))
    )
    if first.isascii() and (is_location or (is_stamp and (first[0] in "[0123456789" or ":" in first))):
        return True
    words = rest.split(maxsplit=4)[:4]
    has_level = any(
        word.strip("[]:") in ("ERROR", "WARN", "WARNING", "INFO", "DEBUG", "FATAL") for word in words
    )
    return has_level and (not first.isalpha() or any(word.count(":") == 2 for word in words))


def is_code(text: str) -> bool:
    signs = sum(map(text.count, '=(){}[]<>|\\;"'))
    if signs * 6 > len(text) or (len(text) > 150 and text.isascii() and text.count(" ") < 6):
        return True
    return text.endswith(("{", "}", ");", '",')) and text[0].islower()


def _reads_as_prose(line: str) -> bool:
    return without_bullet(line) != line or (line.endswith((".", "!", "。", "！")) and line[0].isalpha())


def without_bullet(line: str) -> str:
    if line.startswith(BULLETS):
        return line[2:].strip()
    rest = line.lstrip("0123456789")
    if 0 < len(line) - len(rest) < 3 and rest.startswith((". ", ") ", "、", "）")):
        return rest[1:].strip()
    return line
