"""The output streams of both commands."""

import io
import sys


def print_any_text() -> None:
    """Write UTF-8 into pipes and files, and escapes where a terminal cannot show a character."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", encoding=None if stream.isatty() else "utf-8")
