"""Threads that wait for the next call, because starting one costs as much as a small call.

No task ever waits for another. concurrent.futures would add a seventh to the server's start-up.
"""

import threading
from collections.abc import Callable
from queue import SimpleQueue

MAX_IDLE = 4


class Workers:
    def __init__(self) -> None:
        self._tasks: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._changed = threading.Condition()
        self._idle = self._busy = 0

    def start(self, task: Callable[[], None]) -> None:
        with self._changed:
            if self._idle:
                self._idle -= 1
            else:
                threading.Thread(target=self._work).start()
            self._busy += 1
        self._tasks.put(task)

    def wait(self, seconds: float) -> None:
        """Until no task is left, or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: not self._busy, seconds)

    def _work(self) -> None:
        while True:
            stays = False
            try:
                self._tasks.get()()
                stays = True
            finally:
                with self._changed:
                    stays &= self._idle < MAX_IDLE
                    self._idle += stays
                    self._busy -= 1
                    self._changed.notify()
            if not stays:
                return
