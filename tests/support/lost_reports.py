"""Codex races its SessionEnd reports against the closing of the thread."""

from contextlib import suppress

from hookrig.harness.errors import LostReport

# Where several Codexes share one core, the reports lose four races in ten.
TRIES = 25


def until_reported(action):
    """What `action` returns, the first time that Codex reports every hook."""
    for _ in range(TRIES - 1):
        with suppress(LostReport):
            return action()
    return action()
