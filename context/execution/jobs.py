"""What is started, and how it ended."""

from collections.abc import Callable

from msgspec import Struct

Sink = Callable[[bytes], None]

# How often a waiting call looks at its deadline and at cancellation.
POLL_SECONDS = 0.05
READ_BYTES = 1 << 16


class Job(Struct):
    """`argv[0]` is absolute. `env` adds to the server's own. The folder `scratch` must not outlive us."""

    argv: list[str]
    cwd: str
    env: dict[str, str] = {}
    stdin: str | None = None
    scratch: str | None = None


class Ending(Struct):
    """`status` is the exit code, minus the signal's number, or None where the process left none."""

    status: int | None
    stopped: bool = False
    leftovers: int = 0
    survivors: int = 0
