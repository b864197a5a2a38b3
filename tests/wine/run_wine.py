"""Run our hooks on Windows CPython under Wine, against the snapshots that every other system uses.

Arguments go to pytest, in place of the smoke tests. HOOKRIG_WINE_CACHE moves the cache folder (1 GB).
"""

import sys
from pathlib import Path

from windows_setup import PYTHON, ROOT, lock_cache, require_programs, set_up, windows_path, wine


def main(arguments):
    require_programs()
    lock_cache()
    set_up()
    smoke = sorted(path.relative_to(ROOT) for path in ROOT.glob("tests/hooks/test_smoke_*.py"))
    if not arguments and not smoke:
        return "There are no smoke tests in tests/hooks."
    plugins = ["-p", "direct_launch", "-p", "no:cacheprovider"]
    deadline = ["-o", "faulthandler_timeout=120", "-o", "faulthandler_exit_on_timeout=true"]
    env = {"PYTHONPATH": windows_path(Path(__file__).parent)}
    return wine(PYTHON, "-m", "pytest", *plugins, *deadline, *(arguments or smoke), env=env)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
