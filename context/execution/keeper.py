"""The POSIX process that starts a job for the server and answers for all of its descendants.

A server that gets SIGKILL cannot clean up. The keeper lives in a session of its own, and ends the tree
when the server's end of their socket closes, whatever the cause. It runs one job at a time, so every
orphan that it inherits belongs to that job. It starts without `site`, outside the package.
"""

import marshal
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    import socket
    from collections.abc import Callable
    from typing import Any

    import psutil
else:
    # The first call of every thread waits for a keeper, and the two wrappers would double its start-up.
    import _signal as signal
    import _socket as socket

assert sys.platform != "win32"

PR_SET_CHILD_SUBREAPER = 36
MARKER = "CONTEXT_MODE_KEEPER"
# `tee >(gzip)` and the like finish a moment after the shell does.
LINGER_SECONDS = 0.2
# Time to remove a lock file, say, between SIGTERM and SIGKILL. The wait ends when the last process does.
GRACE_SECONDS = 2
GIVE_UP_SECONDS = 3


def send(channel: socket.socket, message: "Any", descriptors: "list[int] | None" = None) -> None:
    body = marshal.dumps(message)
    frame = len(body).to_bytes(4) + body
    rights = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in descriptors or ())
    sent = channel.sendmsg([frame], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, rights)] if rights else [])
    if sent < len(frame):
        channel.sendall(frame[sent:])


def receive(channel: socket.socket) -> "tuple[Any, list[int]]":
    """The next message and its descriptors. The message is None once the other side has gone."""
    try:
        header, extras, _, _ = channel.recvmsg(4, socket.CMSG_SPACE(8), socket.MSG_WAITALL)
        body = channel.recv(int.from_bytes(header), socket.MSG_WAITALL) if header else b""
        return marshal.loads(body), [one for _, _, rights in extras for one in memoryview(rights).cast("i")]
    except (ConnectionError, EOFError):
        return None, []


def _attempt(action: "Callable[..., Any]", *arguments: object) -> "Any":
    """For what may have gone by now: the server, a process or its group."""
    try:
        return action(*arguments)
    except Exception:
        return None


def _kill_children() -> None:
    """Linux lists them in microseconds, so this catches a process that keeps passing itself on to a fork."""
    with open(f"/proc/self/task/{os.getpid()}/children", "rb") as listing:
        for pid in listing.read().split():
            _attempt(os.kill, int(pid), signal.SIGKILL)


def _adopt_orphans() -> bool:
    if sys.platform != "linux":
        return False
    import ctypes

    return bool(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


class Keeper:
    def __init__(self, channel: socket.socket, adopts_orphans: bool) -> None:
        self.channel = channel
        self.adopts_orphans = adopts_orphans
        self.environment = dict(os.environ)
        if not adopts_orphans:
            self.environment[MARKER] = os.urandom(8).hex()
        self.stopping = False
        self.child = 0
        self.status: int | None = None
        self.earlier_pids: set[int] = set()
        self.signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: None)

    def serve(self) -> None:
        while not self.stopping:
            if not self._wait(None):
                continue
            job, outputs = receive(self.channel)
            if job is None:
                return
            try:
                self._start(job, outputs)
            except OSError as error:
                send(self.channel, ("failed", error.errno, error.strerror, error.filename))
            else:
                self._supervise(job["scratch"])

    def _start(self, job: "Any", outputs: list[int]) -> None:
        self.status = None
        if not self.adopts_orphans:
            import psutil

            self.earlier_pids = set(psutil.pids())
        try:
            for descriptor in outputs:
                os.set_inheritable(descriptor, False)
            os.chdir(job["cwd"])
            self.child = os.posix_spawn(
                job["argv"][0],
                job["argv"],
                {**self.environment, "PWD": job["cwd"], **job["env"]},
                file_actions=[
                    (os.POSIX_SPAWN_OPEN, 0, job["stdin"] or os.devnull, os.O_RDONLY, 0),
                    (os.POSIX_SPAWN_DUP2, outputs[0], 1),
                    (os.POSIX_SPAWN_DUP2, outputs[1], 2),
                ],
                setpgroup=0,
                # Python ignores these two, and `yes | head` needs them back.
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
            )
        finally:
            os.chdir("/")
            for descriptor in outputs:
                os.close(descriptor)

    def _supervise(self, scratch: str | None) -> None:
        self._tell("started", self.child)
        while self.status is None and not self.stopping:
            if self._wait(None):
                self.stopping = True
            self._reap()
        stopped = self.status is None
        self._await_quiet(0 if self.stopping else LINGER_SECONDS)
        leftovers, survivors = self._end_tree() if self._is_busy() else (0, 0)
        # What could not be ended must not be blamed on the next job.
        self.stopping |= survivors > 0
        if self.stopping and scratch:
            import shutil

            shutil.rmtree(scratch, ignore_errors=True)
        self._tell("ended", self.status, stopped, 0 if stopped else leftovers, survivors, self.stopping)

    def _tell(self, *message: object) -> None:
        _attempt(send, self.channel, message)

    def _wait(self, seconds: float | None) -> bool:
        """Sleep until a signal arrives or the channel is readable, and say whether it is."""
        ready, _, _ = select.select([self.channel.fileno(), self.signals], [], [], seconds)
        if self.signals in ready and set(os.read(self.signals, 4096)) - {signal.SIGCHLD}:
            self.stopping = True
        return self.channel.fileno() in ready

    def _reap(self) -> bool:
        """Collect the children that have ended, and say whether any still runs."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.child:
                    self.status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True

    def _is_busy(self) -> bool:
        return self._reap() or (not self.adopts_orphans and bool(self._tree()))

    def _await_quiet(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self._is_busy():
            time.sleep(0.005)

    def _end_tree(self) -> tuple[int, int]:
        """End every descendant. Returns how many there were, and how many are beyond our rights."""
        found = self._signal_tree(signal.SIGTERM)
        self._await_quiet(GRACE_SECONDS)
        deadline = time.monotonic() + GIVE_UP_SECONDS
        # A process may fork while the tree is being listed, hence the repeats.
        while self._is_busy():
            remaining = self._signal_tree(signal.SIGKILL)
            if time.monotonic() > deadline:
                return found, remaining
            self._await_quiet(0.02)
        return found, 0

    def _signal_tree(self, number: int) -> int:
        tree = self._tree()
        if number == signal.SIGKILL:
            # One call takes the whole group, which outruns a loop that forks.
            _attempt(os.killpg, self.child, number)
            _attempt(_kill_children)
        for process in tree:
            _attempt(process.send_signal, number)
        return len(tree)

    def _tree(self) -> "list[psutil.Process]":
        import psutil

        tree = psutil.Process().children(recursive=True)
        if self.adopts_orphans:
            return tree
        new = set(psutil.pids()) - self.earlier_pids - {process.pid for process in tree}
        return tree + [process for pid in new if (process := _attempt(self._as_orphan, pid))]

    def _as_orphan(self, pid: int) -> "psutil.Process | None":
        """Where orphans go to init, they are known by their group or by the variable that they inherit."""
        import psutil

        process = psutil.Process(pid)
        ours = os.getpgid(pid) == self.child or process.environ().get(MARKER) == self.environment[MARKER]
        return process if ours and process.status() != psutil.STATUS_ZOMBIE else None


def main(adopt: bool = True) -> None:
    Keeper(socket.socket(fileno=0), adopt and _adopt_orphans()).serve()
