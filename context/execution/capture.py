"""Take in one stream of any size in bounded memory: clean it, keep both ends, and store it."""

import codecs
import io
from collections import deque
from collections.abc import Iterator

from ...hooks.context.excerpts import byte_size, without_escapes
from ..arguments import MAX_REPLY_BYTES, MAX_STORED_MIB
from ..tool import Call
from . import runs
from .intent import Matcher

BLOCK_BYTES = 1 << 18
END_BYTES = 4 << 20
START_BYTES = (MAX_STORED_MIB << 20) - END_BYTES
# Longer than any private key, which has to be masked in one piece.
KEY_BYTES = 1 << 14

_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_Decoder = codecs.getincrementaldecoder("utf-8")


class Capture:
    """`name` is what ctx_read knows the stream by. Nothing reaches the disk until it is large, or saved."""

    def __init__(self, call: Call, name: str, intent: str = "") -> None:
        self.name = name
        self.size = 0
        self.characters = 0
        self.head = self.tail = ""
        # The lines that were over the cap, and the reason why storing failed.
        self.dropped: tuple[int, int] | None = None
        self.fault: OSError | None = None
        self._call = call
        self._matcher = Matcher(intent)
        self._decoder = io.IncrementalNewlineDecoder(_Decoder("replace"), translate=True)
        self._pending = bytearray()
        self._line = 1
        self._stored = 0
        self._unsaved: deque[runs.Block] = deque()
        self._unsaved_size = 0
        self._unmatched: runs.Block | None = None
        self._only_block: str | None = None

    @property
    def lines(self) -> int:
        return self._line - (not self.tail or self.tail.endswith("\n"))

    def write(self, data: bytes) -> None:
        self.size += len(data)
        self._pending += data
        if len(self._pending) < BLOCK_BYTES:
            return
        line, text = self._take(_block_end(self._pending))
        self._matcher.feed(line, text)
        if not self._unsaved and self._stored + byte_size(text) <= START_BYTES:
            self._stored += byte_size(text)
            self._store(self.name, text)
        else:
            self._hold(line, text)

    def close(self) -> None:
        line, text = self._take(len(self._pending), final=True)
        self._unmatched = line, text
        self._hold(line, text)

    def matcher(self) -> Matcher:
        """The matcher, once it has seen the whole stream. Most output is shown whole and never needs it."""
        if self._unmatched:
            self._matcher.feed(*self._unmatched)
            self._unmatched = None
        return self._matcher

    def save(self) -> None:
        name = runs.end_name(self.name, self._unsaved[0][0]) if self.dropped else self.name
        for _, text in self._unsaved:
            self._store(name, text)
        self._unsaved.clear()

    def stored_start(self, limit: float) -> Iterator[runs.Block]:
        """About `limit` bytes from the start of what was saved, so masked, and numbered as ctx_read does."""
        if self.fault:
            raise self.fault
        if self._only_block is not None:
            yield 1, self._only_block
            return
        for line, text in runs.stored_blocks(runs.runs_path(self._call.thread) / self.name, whole=False):
            yield line, text
            if (limit := limit - byte_size(text)) <= 0:
                return

    def _take(self, end: int, final: bool = False) -> runs.Block:
        data = bytes(self._pending[:end])
        del self._pending[:end]
        text = self._decoder.decode(data, final)
        if len(data.translate(None, _CONTROL_BYTES)) < len(data):
            text = _without_controls(text)
        self.characters += len(text)
        self.head += text[: MAX_REPLY_BYTES - len(self.head)]
        self.tail = (self.tail + text[-MAX_REPLY_BYTES:])[-MAX_REPLY_BYTES:]
        line = self._line
        self._line += text.count("\n")
        return line, text

    def _hold(self, line: int, text: str) -> None:
        self._unsaved.append((line, text))
        self._unsaved_size += byte_size(text)
        while self._unsaved_size > END_BYTES and len(self._unsaved) > 1:
            first, freed = self._unsaved.popleft()
            self._unsaved_size -= byte_size(freed)
            first = self.dropped[0] if self.dropped else first
            self.dropped = first, max(first, self._unsaved[0][0] - 1)

    def _store(self, name: str, text: str) -> None:
        if self.fault is None:
            try:
                masked = runs.append(self._call, name, text)
                self._only_block = masked if self.size < BLOCK_BYTES else None
            except OSError as error:
                # The command is already running, and its result is still worth having.
                self.fault = error


def _block_end(data: bytearray) -> int:
    """Where to cut so that no secret is split: before an open key, else after a line, else after a word."""
    key = data.rfind(b"-----BEGIN ", -KEY_BYTES)
    limit = key if key > 0 else len(data)
    for separator in b"\n\r, ":
        if (found := data.rfind(separator, 0, limit)) >= 0:
            return found + 1
    return limit


def _without_controls(text: str) -> str:
    """Drop colours and cursor movements, and show any other control character as its picture, such as ␀."""
    text = without_escapes(text)
    for code in _CONTROL_BYTES:
        text = text.replace(chr(code), chr(0x2400 + code))
    return text
