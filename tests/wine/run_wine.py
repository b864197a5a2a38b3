"""Run our hooks on Windows CPython under Wine, against the snapshots that every other system uses.

Arguments go to pytest, in place of the smoke tests and this folder's own.
HOOKRIG_WINE_CACHE moves the cache folder, which takes 1.5 GB.
"""

import sys
from pathlib import Path

from windows_setup import PYTHON, ROOT, lock_cache, require_programs, set_up, windows_path, wine


def main(arguments):
    require_programs()
    lock_cache()
    set_up()
    smoke = sorted(path.relative_to(ROOT) for path in ROOT.glob("tests/hooks/test_smoke_*.py"))
    plugins = ["-p", "direct_launch", "-p", "no:cacheprovider"]
    deadline = ["-o", "faulthandler_timeout=120", "-o", "faulthandler_exit_on_timeout=true"]
    env = {"PYTHONPATH": windows_path(Path(__file__).parent)}
    return wine(PYTHON, "-m", "pytest", *plugins, *deadline, *(arguments or [*smoke, "tests/wine"]), env=env)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
