"""The one failure that commands report without a traceback."""


class Refusal(Exception):
    """An action that was not carried out. The message says why, and what to do next."""
