"""Remove idle threads from the server too, because it may be used without the hooks."""

import threading
import time

from ..hooks.context.retention import sweep
from .tool import Call

PAUSE_SECONDS = 5.0

_next_step = 0.0


def sweep_soon(call: Call) -> None:
    """Take a small step now and then, once the reply is on its way."""
    global _next_step
    if time.monotonic() >= _next_step:
        _next_step = time.monotonic() + PAUSE_SECONDS
        threading.Timer(0.1, _step, [call]).start()


def _step(call: Call) -> None:
    try:
        # Marked as active, the calling thread is safe even if it was resumed after a long time.
        call.thread_folder()
    except OSError:
        return
    sweep()
