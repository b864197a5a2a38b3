"""Timed operations whose replies are checked, and interleaved comparisons of them."""

import statistics
import subprocess
import time
from dataclasses import dataclass


class WrongReply(Exception):
    """A quick wrong answer must not count as a quick answer."""


@dataclass(frozen=True)
class Reply:
    text: str
    ms: float

    @property
    def size(self):
        return len(self.text.encode())

    def expect(self, *phrases):
        for phrase in phrases:
            if phrase not in self.text:
                raise WrongReply(f"{phrase!r} is not in the reply: {self.text[:1500]!r}")
        return self

    def reject(self, *phrases):
        for phrase in phrases:
            if phrase in self.text:
                raise WrongReply(f"{phrase!r} should not be in the reply: {self.text[:1500]!r}")
        return self


def timed(function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    return result, (time.perf_counter() - started) * 1000


def run_process(argv, env, cwd, stdin=b"", status=0):
    """The whole life of one process, which has to end with `status`."""
    # With a timeout, subprocess would poll for the exit and add up to a millisecond or two.
    done, ms = timed(lambda: subprocess.run(argv, env=env, cwd=cwd, input=stdin, capture_output=True))
    if done.returncode != status:
        output = (done.stdout + done.stderr).decode(errors="replace")[-1500:]
        raise WrongReply(f"{argv} ended with {done.returncode}, not {status}: {output}")
    return Reply(done.stdout.decode(errors="replace"), ms)


def interleave(rounds, *operations, warm_up=True):
    """The median milliseconds of each operation: a function from a round's number to a Reply.

    Operations take turns, and the order flips each round, so that a busy moment or a cache warmed by the
    previous one favours nobody. The warm-up is round 0, and does not count.
    """
    samples = [[] for _ in operations]
    turns = list(zip(operations, samples, strict=True))
    for number in range(0 if warm_up else 1, rounds + 1):
        for operation, times in reversed(turns) if number % 2 else turns:
            reply = operation(number)
            if number:
                times.append(reply.ms)
    return [statistics.median(times) for times in samples]
