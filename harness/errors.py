"""The errors that the harness raises when it cannot do what was asked."""


class HarnessError(Exception):
    """A problem with the scenario or its set-up, as opposed to a fault in a hook."""


class LostReport(HarnessError):
    """Codex ran SessionEnd hooks and closed the thread before it said how they ended."""
