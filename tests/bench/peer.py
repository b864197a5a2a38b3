"""The npm package context-mode, which the benchmarks run as a black box.

    python peer.py install        install it in the cache folder (HOOKRIG_BENCH_CACHE)
    python peer.py server         its MCP server on stdio
    python peer.py hook EVENT     one hook, with the payload on stdin
    python peer.py exec ARGV...   any program, with $PEER_SERVER and $PEER_HOOKS set

The peer asks the npm registry for updates and deletes old databases, so it only ever runs with a
temporary home, in a network namespace that has nothing but loopback.
"""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

VERSION = "1.0.169"
CACHE = Path(os.environ.get("HOOKRIG_BENCH_CACHE") or Path(__file__).parents[2] / ".nox" / "bench-cache")
PACKAGE = CACHE.absolute() / "lib" / "node_modules" / "context-mode"
SQLITE = PACKAGE / "node_modules" / "better-sqlite3"
NATIVE_MODULE = SQLITE / "build" / "Release" / "better_sqlite3.node"


def program(name):
    path = shutil.which(name)
    if path is None:
        sys.exit(f"The benchmarks need {name}, which is not on PATH. Install it and run them again.")
    return path


def install():
    if NATIVE_MODULE.exists():
        return
    npm, node = program("npm"), Path(program("node")).resolve()
    print(f"Installing context-mode {VERSION} in {CACHE}; this takes a few minutes, once.", flush=True)
    # Without its native module in its own node_modules (hence -g), each hook launches `npm install`.
    wanted = f"context-mode@{VERSION}"
    subprocess.run([npm, "install", "-g", "--prefix", CACHE, wanted, "--ignore-scripts"], check=True)
    node_gyp = Path(npm).resolve().parents[1] / "node_modules" / "node-gyp" / "bin" / "node-gyp.js"
    build = [node, node_gyp, "rebuild", "--release", f"--nodedir={node.parents[1]}", "-j", "2"]
    subprocess.run(build, cwd=SQLITE, check=True, stdout=subprocess.DEVNULL)


def is_offline():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def go_offline():
    """Start this program again with loopback only. Staying there keeps `unshare` out of every timing."""
    if is_offline():
        return
    unshare = [program("unshare"), "--net", *(["--map-root-user"] if os.getuid() else [])]
    script = f'{shlex.quote(program("ip"))} link set lo up && exec "$@"'
    sys.stdout.flush()
    os.execv(unshare[0], [*unshare, "sh", "-c", script, "sh", sys.executable, *sys.orig_argv[1:]])


def environment(home):
    """A clean environment, which is also the peer's fastest: no extra certificates and no search throttle."""
    codex_home = Path(home) / ".codex"
    codex_home.mkdir(parents=True, exist_ok=True)
    # A version manager's shims would add their start-up time to every interpreter that a server runs.
    path = [str(Path(sys.executable).parent), str(Path(program("node")).resolve().parent), os.defpath]
    return {
        "PATH": os.pathsep.join(path),
        "LANG": "C.UTF-8",
        "HOME": str(home),
        "TMPDIR": str(home),
        "CODEX_HOME": str(codex_home),
        "CONTEXT_MODE_PLATFORM": "codex",
        "CONTEXT_MODE_SEARCH_MAX_RESULTS_AFTER": "1000000",
        "CONTEXT_MODE_SEARCH_BLOCK_AFTER": "1000000",
    }


def command(script):
    if not is_offline():
        raise RuntimeError("The peer must not reach the network. Call peer.go_offline() first.")
    if not NATIVE_MODULE.exists():
        raise RuntimeError(f"The peer is not installed in {CACHE}. Run: python {__file__} install")
    return [program("node"), str(PACKAGE / script)]


def server_command():
    """Also its command line, given arguments."""
    return command("cli.bundle.mjs")


def hook_command(event):
    """The plugin's form, which is faster than `context-mode hook codex EVENT`."""
    return command(f"hooks/codex/{event.lower()}.mjs")


def main(arguments):
    if arguments == ["install"]:
        return install()
    go_offline()
    match arguments:
        case ["server"]:
            argv = server_command()
        case ["hook", event]:
            argv = hook_command(event)
        case ["exec", *argv] if argv:
            pass
        case _:
            return __doc__
    places = {"PEER_SERVER": server_command()[1], "PEER_HOOKS": str(PACKAGE / "hooks" / "codex")}
    with tempfile.TemporaryDirectory() as home:
        return subprocess.run(argv, env=environment(home) | places, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
