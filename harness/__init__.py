"""What proves that hooks work. The names here are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import HarnessError
    from .results import Entry, HookRun, Result
    from .rig import Rig
    from .sandbox import LAYOUTS, Sandbox, create_sandbox

__all__ = ["LAYOUTS", "Entry", "HarnessError", "HookRun", "Result", "Rig", "Sandbox", "create_sandbox"]


def __getattr__(name: str) -> Any:
    # Every pytest run and every hookrig command imports this package, and most need none of these.
    if name not in __all__:
        raise AttributeError(name)
    modules = (import_module(f".{module}", __name__) for module in ("errors", "sandbox", "results", "rig"))
    return next(getattr(module, name) for module in modules if hasattr(module, name))
