"""What a confined process may touch, whichever part of the OS enforces it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

SHARED_TEMP = Path("/tmp")


class Mechanism(StrEnum):
    NAMESPACES = "namespaces"
    LANDLOCK = "landlock"
    SEATBELT = "sandbox-exec"
    NONE = "none"


@dataclass(frozen=True)
class Policy:
    # The one folder that may be written.
    scratch: Path
    # Must stay readable and unchanged, even where they lie in /tmp.
    originals: tuple[Path, ...]
    # Must not be read.
    hidden: tuple[Path, ...]
    network: bool = False
    # The real Codex talks to its scripted model over loopback.
    loopback: bool = False
    # Whether `scratch` may live in memory, which is far quicker to fill and to remove.
    in_memory: bool = False

    @property
    def private_temp(self) -> Path:
        """The folder that stands in for /tmp where mounts can be changed."""
        return self.scratch / "shared-tmp"


@dataclass(frozen=True)
class Isolation:
    """What the OS really enforced."""

    mechanism: Mechanism
    read_only: bool
    offline: bool

    def describe(self) -> str:
        if not self.read_only:
            return "on a copy, with nothing to keep hooks from your files or the network"
        network = "offline" if self.offline else "with the network open"
        return f"on a copy, {network}, with your files read-only"
