"""The code of one call, and the files that it needs in order to run."""

import os
import re
from pathlib import Path
from typing import Self

from ..tool import ToolError
from .jobs import Job
from .runtimes import WINDOWS

# Names the file that FILE_CONTENT is read from. Paths travel in the environment, so none is ever quoted.
TEXT_VARIABLE = "CONTEXT_MODE_TEXT"


def fits_an_argument(code: str) -> bool:
    """Linux allows 128 KiB in one. On Windows, each program has its own idea of quoting."""
    return not WINDOWS and len(code) <= 30_000


class Script:
    """Use it in a `with` block, which removes its files. `program` is the path of the runtime."""

    def __init__(self, program: str, code: str, cwd: Path) -> None:
        if "\0" in code:
            raise ToolError("Bad argument: the code holds a NUL. Write it as an escape.")
        self.program = program
        # A prelude shares the first line, so that errors keep their line numbers.
        self.code = re.sub(r"\A#!(?!\[).*", "", code.removeprefix("\ufeff"))
        self.cwd = cwd
        self.env: dict[str, str] = {}
        self._scratch: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._scratch:
            import shutil

            shutil.rmtree(self._scratch, ignore_errors=True)

    def variables(self, path: str, content: str) -> str:
        """The source that defines FILE_CONTENT_PATH and FILE_CONTENT, as far as this call has them."""
        return path * ("FILE_CONTENT_PATH" in self.env) + content * (TEXT_VARIABLE in self.env)

    def path(self, name: str) -> str:
        # A shell command needs no file, and would wait as long for these imports as for its result.
        import tempfile

        self._scratch = self._scratch or tempfile.mkdtemp(prefix="context-mode-")
        return os.path.join(self._scratch, name)

    def file(self, name: str, text: str) -> str:
        with open(path := self.path(name), "wb") as file:
            file.write(text.encode())
        return path

    def job(self, *arguments: str, program: str | None = None, stdin: str | None = None) -> Job:
        return Job([program or self.program, *arguments], str(self.cwd), self.env, stdin, self._scratch)
