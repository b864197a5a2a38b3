"""The script that hooks.json names: `python -I -S -X utf8 launch.py HOOK --managed-by MARKER`."""

import sys

if __name__ == "__main__":
    import gc
    import os

    # The process ends within milliseconds, so looking for cycles only costs time.
    gc.disable()

    # -I -S hides site-packages and this folder, so the package is put together by hand.
    # That works the same from a checkout and from an installed wheel.
    package = type(sys)("hookrig")
    package.__path__ = [os.path.dirname(os.path.dirname(os.path.abspath(__file__)))]
    sys.modules["hookrig"] = package

    from hookrig.hooks.run import run_hook

    run_hook(sys.argv[1] if len(sys.argv) > 1 else "")
    # The reply is flushed and hooks close what they write, so tearing down modules only costs time.
    os._exit(0)
