"""The Linux calls that Python's standard library lacks."""

import ctypes
import os

PR_SET_NO_NEW_PRIVS = 38


def libc_call(name: str, *arguments: object) -> int:
    function = getattr(ctypes.CDLL(None, use_errno=True), name)
    # `syscall` and `prctl` are variadic, so an int must be widened by hand.
    widened = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = function(*widened)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}: {os.strerror(code)}")
    return result


def prctl(option: int, first: object, second: object = 0) -> None:
    libc_call("prctl", option, first, second, 0, 0)
