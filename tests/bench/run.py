"""Run the benchmarks, and print each figure beside its target. Exits with 1 if a target is missed.

A benchmark is a file bench_NAME.py in this folder with a function `run(bench)`; see scoreboard.py.
Use an environment with the wheel installed, because an editable install slows every start.
"""

import argparse
import importlib
import json
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

import peer

HERE = Path(__file__).parent
NAMES = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))


def benchmark_name(text):
    name = Path(text).stem.removeprefix("bench_")
    if name not in NAMES:
        raise argparse.ArgumentTypeError(f"there is no benchmark {text!r}; choose from {', '.join(NAMES)}")
    return name


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", type=benchmark_name, help=f"default: all of {', '.join(NAMES)}")
    parser.add_argument("--quick", action="store_true", help="fewer rounds, and smaller extremes")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the rows here")
    return parser.parse_args()


def run_benchmark(name, quick):
    from scoreboard import Bench

    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        bench = Bench(Path(scratch).resolve(), quick)
        bench.heading(name)
        try:
            importlib.import_module(f"bench_{name}").run(bench)
        except Exception:
            traceback.print_exc()
            bench.broken("stopped by the error above")
    return [{"benchmark": name, **row} for row in bench.rows]


def main():
    options = parse_options()
    if sys.platform != "linux":
        return "The benchmarks need Linux, where the peer can be kept off the network."
    peer.install()
    peer.go_offline()
    sys.path.append(str(HERE.parent / "support"))
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, Python {sys.version.split()[0]}, ", end="")
    print(f"context-mode {peer.VERSION}. Times are wall-clock medians of interleaved runs.")
    started = time.monotonic()
    rows = [row for name in options.names or NAMES for row in run_benchmark(name, options.quick)]
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1), encoding="utf-8")
    held = [row for row in rows if row["holds"]]
    missed = [row for row in rows if row["holds"] is False]
    print(f"\n{len(held)} of {len(held) + len(missed)} targets hold ({time.monotonic() - started:.0f} s).")
    for row in missed:
        print(f"  MISSED {row['benchmark']}: {row['label']}: {row['ratio'] or row['ours']}, {row['target']}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
