"""`hookrig uninstall`"""

from ...generator.codex_config import find_home
from ...generator.installation import uninstall_packs
from . import pack_options as options
from .install import print_outcome


def uninstall(
    pack: options.PacksToCover = None,
    home: options.Home = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Take our packs out of your Codex home. Their data is kept."""
    codex_home = find_home(home)
    with options.refusals_reported(as_json):
        outcome = uninstall_packs(codex_home, options.pack_names(pack), dry_run=dry_run)
    print_outcome(outcome, codex_home, dry_run, as_json)
