"""Confinement by Landlock and seccomp, where user namespaces are refused, as on Ubuntu 24.04."""

import ctypes
import errno
import os
import platform
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .policy import SHARED_TEMP, Policy
from .syscalls import PR_SET_NO_NEW_PRIVS, libc_call, prctl

assert sys.platform == "linux"

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION, PATH_BENEATH, SCOPE_SOCKETS_AND_SIGNALS = 1, 1, 3
WRITE_FILE, READ_FILE, TRUNCATE = 1 << 1, 1 << 2, 1 << 14
# Removing, creating, linking and renaming entries of every kind.
CHANGE_FOLDER = 0x3FF0

PR_SET_SECCOMP, SECCOMP_FILTER = 22, 2
SOCKET_CALLS = {"x86_64": 41, "aarch64": 198, "riscv64": 198}
IO_URING_SETUP = 425


def can_block_network(policy: Policy) -> bool:
    # A filter sees no addresses, so it cannot let loopback through alone.
    return platform.machine() in SOCKET_CALLS and not policy.loopback


def confine(policy: Policy) -> None:
    """Confine the calling thread and all that it starts."""
    version = libc_call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)
    if version < 3:
        raise OSError("Landlock cannot keep files from being truncated before Linux 6.2")
    everything = READ_FILE | WRITE_FILE | TRUNCATE | CHANGE_FOLDER
    attributes = struct.pack("3Q", everything, 0, SCOPE_SOCKETS_AND_SIGNALS if version >= 6 else 0)
    ruleset = libc_call("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    for path in _all_except(policy.hidden):
        _allow(ruleset, path, READ_FILE)
    _allow(ruleset, Path("/dev"), READ_FILE)
    for device in ("null", "zero", "full", "tty", "ptmx", "pts"):
        _allow(ruleset, Path("/dev", device), WRITE_FILE | TRUNCATE)
    _allow(ruleset, policy.scratch, everything)
    for folder in (SHARED_TEMP.resolve(), Path("/dev/shm")):
        # Landlock only grants, so a folder that holds an original cannot be opened around it.
        if not any(path.is_relative_to(folder) for path in (*policy.originals, *policy.hidden)):
            _allow(ruleset, folder, everything)
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    libc_call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    if not policy.network and can_block_network(policy):
        _refuse_internet_sockets()


def _all_except(hidden: tuple[Path, ...]) -> Iterator[Path]:
    """The fewest paths that cover the file system but for `hidden`."""
    ancestors = {parent for path in hidden for parent in path.parents}
    if not ancestors:
        yield Path("/")
    excluded = ancestors.union(hidden)
    for folder in ancestors:
        if set(hidden).isdisjoint((folder, *folder.parents)):
            with suppress(OSError):
                yield from (path for path in folder.iterdir() if path not in excluded)


def _allow(ruleset: int, path: Path, access: int) -> None:
    # What cannot be opened now stays closed, which is the safe side.
    with suppress(OSError):
        handle = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        try:
            libc_call("syscall", ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", access, handle), 0)
        finally:
            os.close(handle)


def _refuse_internet_sockets() -> None:
    # Landlock's own network rules leave UDP, and so DNS, open.
    load, equals, answer = 0x20, 0x15, 0x06
    call_number, first_argument = 0, 16
    allow, refuse = 0x7FFF0000, 0x50000 | errno.ENETUNREACH
    # Each row: operation, rows to skip if true, rows to skip if false, operand.
    program = [
        (load, 0, 0, call_number),
        (equals, 4, 0, IO_URING_SETUP),
        (equals, 0, 4, SOCKET_CALLS[platform.machine()]),
        (load, 0, 0, first_argument),
        (equals, 1, 0, socket.AF_INET),
        (equals, 0, 1, socket.AF_INET6),
        (answer, 0, 0, refuse),
        (answer, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *row) for row in program))
    prctl(PR_SET_SECCOMP, SECCOMP_FILTER, struct.pack("HP", len(program), ctypes.addressof(code)))
