"""Tell what the user wrote from the code, logs and quotations that they pasted."""

from ..prompts import FENCES, split_editor_context
from .words import fold

# A request stands at the start or the end of a long prompt, so its middle is not read.
# Bytes follow the work better than characters do, since each Chinese character is matched as a word.
MAX_SCANNED_BYTES = 24_000
MAX_PROSE_BYTES = 2_400
MAX_PASTED_BYTES = 1_500
MAX_QUOTATION_CHARS = 120
QUOTATION = " QUOTED_TEXT "

CODE_STARTS = (
    *("$ ", ">", "#!", "//", "/*", "<", "@@", "+++", "--- ", "}", "{", "[", "def ", 'File "', "Traceback"),
    *("ERROR", "WARN", "INFO", "DEBUG", "FATAL", "FAIL", "E  ", "npm ERR", "Caused by", "fatal:", "error:"),
    *("warning:", "hint:", "remote:", "error[", "CONFLICT", "diff --git", "#include", "panic:", "PHP Fatal"),
)
CODE_SIGNS = b"=(){}[];<>_|\\$"
STATEMENT_STARTS = ("import ", "from ", "class ", "return ", "const ", "let ", "var ", "at ", "if ", "for ")


def separate(prompt: str) -> tuple[str, str]:
    """The prose of `prompt` and what was pasted into it, both folded and of bounded length."""
    editor_context, request = split_editor_context(prompt)
    blocks = _split_at_fences(request)
    prose: list[str] = []
    pasted = [fold(_ends("\n".join([editor_context, *blocks[1::2]]), MAX_PASTED_BYTES))]
    lines = _ends("\n".join(blocks[::2]), MAX_SCANNED_BYTES).splitlines()
    for line in lines:
        (pasted if len(lines) > 1 and _looks_pasted(line) else prose).append(line)
    if not any(prose):
        # Everything looks like code, so the request, if there is one, shares a line with it.
        prose = [line for line in lines[:1] + lines[1:][-1:] if line.count(" ") > 6]
    text = _without_quotations(fold(_ends("\n".join(prose), MAX_PROSE_BYTES)), pasted)
    return text, fold(_ends("\n".join(pasted), MAX_PASTED_BYTES))


def _split_at_fences(text: str) -> list[str]:
    """Prose and code in turn. Tildes also underline, as in a traceback, so only whole pairs count."""
    backticks, tildes = FENCES
    has_tilde_blocks = backticks not in text and f"{tildes}~" not in text and text.count(tildes) % 2 == 0
    return text.split(tildes if has_tilde_blocks else backticks)


def _ends(text: str, limit: int) -> str:
    data = text.encode("utf-8", "replace")
    if len(data) <= limit:
        return text
    return (data[: limit // 2] + b"\n" + data[-limit // 2 :]).decode("utf-8", "ignore")


def _looks_pasted(line: str) -> bool:
    text = line.strip()
    first = text.partition(" ")[0]
    if not text or text.startswith(("- ", "* ")) or first[:-1].isdigit():
        return False
    if text.startswith(CODE_STARTS) or text.endswith(("{", "}", ");")) or line.startswith(("    ", "\t")):
        return True
    if first.endswith(("Error:", "Exception:")) or (first[:2].isdigit() and len(first) >= 8):
        return True
    if not text.isascii():
        return False
    signs = len(text) - len(text.encode().translate(None, CODE_SIGNS))
    if text.startswith(STATEMENT_STARTS):
        return text.count(" ") < 4 or signs > 1
    return signs * 8 > len(text)


def _without_quotations(text: str, pasted: list[str]) -> str:
    """Move labels and messages to `pasted`: the words of a "Review order" button ask for no review."""
    text = f" {text} "
    for opening, closing in ((" '", "'"), ('"', '"'), ("`", "`")):
        kept: list[str] = []
        while opening in text:
            before, _, rest = text.partition(opening)
            quotation, closed, after = rest.partition(closing)
            is_whole_prompt = not (kept or before.strip() or after.strip())
            if closed and not is_whole_prompt and _is_label(quotation, opening):
                pasted.append(quotation)
                kept.append(before + QUOTATION)
            else:
                kept.append(f"{before} {quotation} ")
            text = after
        text = "".join(kept) + text
    return text


def _is_label(quotation: str, mark: str) -> bool:
    is_file = "." in quotation[-5:-1] or "/" in quotation
    is_command = mark == "`" and " " in quotation and "(" not in quotation and "=" not in quotation
    return len(quotation) <= MAX_QUOTATION_CHARS and not is_file and not is_command
