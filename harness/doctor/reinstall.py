"""The command that mends an installed pack and keeps the choices that it was installed with."""

from collections.abc import Iterator

from ...generator.codex_config import find_home
from ...generator.ownership import our_hook
from ...generator.pack_hooks import find_runtime, named_runtime
from ...generator.quoting import shell_word
from ...hooks.packs import PACKS
from .sources import Setup


def install_line(setup: Setup, pack: str) -> str:
    is_usual = setup.home.path == find_home().path
    home = [] if is_usual else ["--home", shell_word(str(setup.home.path.parent))]
    return " ".join(["hookrig", "install", *home, "--pack", pack, *_choices(setup, pack)])


def _choices(setup: Setup, pack: str) -> Iterator[str]:
    commands = {
        name: handler.command
        for handler in setup.sources[0].target.handlers
        if (name := our_hook(handler.command, [pack]))
    }
    names = [hook.name for hook in PACKS[pack].hooks]
    # Another version's hook names say nothing about which of today's were left out.
    if not commands or not commands.keys() <= set(names):
        return
    yield from (f"--without {name}" for name in names if name not in commands)
    runtime = named_runtime(next(iter(commands.values())))
    if runtime and runtime.launcher != find_runtime().launcher and runtime.launcher.is_file():
        root = runtime.launcher.parent.parent
        if root.parent.name != "site-packages":
            yield f"--root {shell_word(str(root))}"
