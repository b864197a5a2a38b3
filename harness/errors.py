"""The error that the harness raises when it cannot do what was asked."""


class HarnessError(Exception):
    """A problem with the scenario or its set-up, as opposed to a fault in a hook."""
