"""Confinement by Linux namespaces: read-only mounts, a private /tmp, no network, no surviving process."""

import os
import socket
import struct
import sys
from pathlib import Path

from .policy import SHARED_TEMP, Policy
from .syscalls import PR_SET_NO_NEW_PRIVS, libc_call, prctl

assert sys.platform == "linux"

import fcntl  # noqa: E402
import signal  # noqa: E402

NEW_MOUNTS, NEW_IPC, NEW_USER, NEW_PIDS, NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x20000000, 0x40000000
MS_NOSUID_NODEV_NOEXEC, MS_BIND, MS_REC, MS_PRIVATE = 0xE, 0x1000, 0x4000, 0x40000
SYS_MOUNT_SETATTR, AT_FDCWD, AT_RECURSIVE, READ_ONLY = 442, -100, 0x8000, 1
PR_SET_PDEATHSIG, PR_CAPBSET_DROP = 1, 24
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
# Root needs this one to start Codex's own sandbox inside ours. It cannot undo a mount.
CAP_SETFCAP = 31


def confine(policy: Policy) -> None:
    """Confine the calling program, which must have one thread. It goes on in a grandchild process."""
    user, group = os.getuid(), os.getgid()
    network = 0 if policy.network else NEW_NETWORK
    libc_call("unshare", NEW_USER | NEW_MOUNTS | NEW_PIDS | NEW_IPC | network)
    Path("/proc/self/setgroups").write_bytes(b"deny")
    Path("/proc/self/uid_map").write_bytes(b"%d %d 1" % (user, user))
    Path("/proc/self/gid_map").write_bytes(b"%d %d 1" % (group, group))
    if network:
        with socket.socket() as handle:
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    _continue_in_child()
    # This is now process 1 of the namespace. When it ends, the kernel ends everything that hooks left behind.
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    _arrange_mounts(policy)
    _drop_privileges()
    _continue_in_child()


def _continue_in_child() -> None:
    """Return in a new process. The old one collects orphans, then ends as the new one does."""
    child = os.fork()
    while child:
        ended, status = os.wait()
        if ended == child:
            os._exit(1 if status else 0)


def _arrange_mounts(policy: Policy) -> None:
    _mount("", "/", MS_REC | MS_PRIVATE)
    for path in policy.hidden:
        if path.is_dir():
            _mount("tmpfs", path, 0, "tmpfs")
        elif path.exists():
            _mount(os.devnull, path, MS_BIND)
    if policy.in_memory:
        _mount("tmpfs", policy.scratch, 0, "tmpfs")
        policy.scratch.chmod(0o700)
        policy.private_temp.mkdir()
    else:
        _mount(policy.scratch, policy.scratch, MS_BIND | MS_REC)
    _set_read_only("/", True)
    _set_read_only(policy.scratch, False)
    _replace_shared_temp(policy)
    os.chdir(policy.scratch)
    _mount("proc", "/proc", MS_NOSUID_NODEV_NOEXEC, "proc")
    if os.path.isdir("/dev/shm") and not _entries_of(Path("/dev/shm"), policy):
        _mount("tmpfs", "/dev/shm", 0, "tmpfs")


def _entries_of(folder: Path, policy: Policy) -> set[str]:
    """The entries of `folder` that lead to something which the hooks or hookrig need."""
    needed = [path for path in (policy.scratch, *policy.originals) if folder in path.parents]
    return {path.relative_to(folder).parts[0] for path in needed}


def _replace_shared_temp(policy: Policy) -> None:
    # Hooks write to /tmp by name, whatever TMPDIR says.
    shared = SHARED_TEMP.resolve()
    present = [name for name in _entries_of(shared, policy) if (shared / name).exists()]
    # The new /tmp covers these, so they are opened first.
    handles = {name: os.open(shared / name, os.O_PATH) for name in present}
    _mount(policy.private_temp, shared, MS_BIND)
    for name, handle in handles.items():
        source, place = f"/proc/self/fd/{handle}", shared / name
        if os.path.isdir(source):
            place.mkdir(exist_ok=True)
        else:
            place.touch()
        _mount(source, place, MS_BIND | MS_REC)
        os.close(handle)


def _mount(source: str | Path, target: str | Path, flags: int, kind: str | None = None) -> None:
    libc_call("mount", os.fsencode(source), os.fsencode(target), kind and kind.encode(), flags, None)


def _set_read_only(path: str | Path, wanted: bool) -> None:
    change = struct.pack("4Q", READ_ONLY * wanted, READ_ONLY * (not wanted), 0, 0)
    depth = AT_RECURSIVE * wanted
    libc_call("syscall", SYS_MOUNT_SETATTR, AT_FDCWD, os.fsencode(path), depth, change, len(change))


def _drop_privileges() -> None:
    # A program started by root would otherwise get the capabilities back, and could remount.
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_bytes()) + 1):
        if capability != CAP_SETFCAP:
            prctl(PR_CAPBSET_DROP, capability)
    prctl(PR_SET_NO_NEW_PRIVS, 1)
