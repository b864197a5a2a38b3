"""Make a file's text ready for FILE_CONTENT, which every language then reads as UTF-8 with LF line ends."""

import codecs
from pathlib import Path

from ..arguments import MAX_CONTENT_MIB
from ..index.files import decode
from ..index.limits import MAX_FILE_BYTES
from ..tool import ToolError
from .script import TEXT_VARIABLE, Script

BLOCK_BYTES = 1 << 20
USE_THE_PATH = "Open FILE_CONTENT_PATH instead, and leave FILE_CONTENT out of the code."


def provide_content(path: Path, script: Script) -> list[str]:
    """Returns a note for the reply if FILE_CONTENT differs from the bytes of the file."""
    size = path.stat().st_size
    if size > MAX_CONTENT_MIB << 20:
        raise ToolError(f"`path` {path} is over the {MAX_CONTENT_MIB} MiB of FILE_CONTENT. {USE_THE_PATH}")
    try:
        is_utf8, is_clean = _inspect(path)
    except OSError as error:
        raise ToolError(f"Cannot read `path` {path}: {error.strerror}.") from None
    if is_utf8 and is_clean:
        script.env[TEXT_VARIABLE] = str(path)
        return []
    if is_utf8 or size > MAX_FILE_BYTES:
        script.env[TEXT_VARIABLE] = _copy_as_utf8(path, script.path("content"))
    elif (text := decode(path.read_bytes())) is not None:
        script.env[TEXT_VARIABLE] = script.file("content", text.replace("\r\n", "\n").replace("\r", "\n"))
    else:
        raise ToolError(f"`path` {path} is binary. {USE_THE_PATH}")
    return ["FILE_CONTENT was converted to UTF-8 with LF line ends; FILE_CONTENT_PATH has the bytes"]


def _inspect(path: Path) -> tuple[bool, bool]:
    """Whether the file is UTF-8 text, and whether it is also free of a byte order mark and of CR."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with open(path, "rb") as file:
        block = file.read(BLOCK_BYTES)
        if b"\0" in block[:8192]:
            return False, False
        is_clean = not block.startswith(codecs.BOM_UTF8)
        try:
            while block:
                decoder.decode(block)
                is_clean &= b"\r" not in block
                block = file.read(BLOCK_BYTES)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return False, False
    return True, is_clean


def _copy_as_utf8(path: Path, copy: str) -> str:
    with open(path, encoding="utf-8-sig") as source, open(copy, "w", encoding="utf-8", newline="") as target:
        try:
            while text := source.read(BLOCK_BYTES):
                target.write(text)
        except UnicodeDecodeError:
            limit = f"{MAX_FILE_BYTES >> 20} MiB"
            raise ToolError(
                f"`path` {path} is not UTF-8, and over the {limit} that can be converted. {USE_THE_PATH}"
            ) from None
    return copy
