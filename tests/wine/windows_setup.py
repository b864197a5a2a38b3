"""Set up Windows CPython under Wine in a cache folder, with this checkout installed as a user would."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("HOOKRIG_WINE_CACHE") or ROOT / ".nox" / "wine-cache").absolute()
PYTHON_VERSION = "3.11"
BASE = CACHE / "python"
PREFIX = CACHE / "prefix"
SYSTEM = PREFIX / "drive_c" / "windows" / "system32"
# The space is deliberate: every hook command has to quote this path.
VENV = PREFIX / "drive_c" / "My Tools" / "venv"
PYTHON = VENV / "Scripts" / "python.exe"

HOW_TO_INSTALL = {
    "wine": "apt-get install --no-install-recommends wine wine64",
    "ip": "apt-get install iproute2",
    "unshare": "apt-get install util-linux",
    "ld": "apt-get install binutils",
    "micromamba": "see mamba.readthedocs.io",
    "uv": "pip install uv",
}


def require_programs():
    missing = [f"{name} ({how})" for name, how in HOW_TO_INSTALL.items() if not shutil.which(name)]
    if missing:
        sys.exit(f"Install these first: {', '.join(missing)}")


def windows_path(path):
    path = Path(path)
    drive = PREFIX / "drive_c"
    text = f"C:/{path.relative_to(drive)}" if path.is_relative_to(drive) else f"Z:{path}"
    return text.replace("/", "\\")


def wine(*argv, env=None):
    """Run a Windows program with loopback only, pass its output on, and return its exit status."""
    folders = [PYTHON.parent, BASE / "Library" / "bin"]
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(CACHE),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(PREFIX),
        "WINEPATH": ";".join(map(windows_path, folders)),
        "WINEDEBUG": "-all",
        # Otherwise Wine offers to download Mono and Gecko.
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        **(env or {}),
    }
    # Wine's server has to start and end in the namespace of the programs that it serves.
    command = shlex.join(["wine", *map(str, argv)])
    script = f"ip link set lo up; {command}; status=$?; wineserver -k; wineserver -w; exit $status"
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
    # Windows Python fails to start unless its standard streams are pipes.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*unshare, "sh", "-c", script], env=environment, cwd=ROOT, **pipes) as process:
        process.stdin.close()
        while chunk := process.stdout.read1():
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
    return process.returncode


def wine_or_exit(*argv):
    if status := wine(*argv):
        sys.exit(f"wine {shlex.join(map(str, argv))} ended with {status}. Delete {CACHE} and try again.")


def install_python():
    if not (BASE / "python.exe").exists():
        # micromamba refuses the folder that a failed attempt of its own left behind.
        shutil.rmtree(BASE, ignore_errors=True)
        create = ["micromamba", "create", "-y", "-p", BASE, "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run([*create, f"python={PYTHON_VERSION}"], check=True, stdout=subprocess.DEVNULL)
    if not PYTHON.exists():
        # Wine 8 poses as Windows 7, which Python no longer supports.
        wine_or_exit("winecfg", "-v", "win10")
        wine_or_exit(BASE / "python.exe", "-m", "venv", "--without-pip", windows_path(VENV))


def install_random_library():
    """Rust programs ask bcryptprimitives.dll for random bytes. Wine 8 has the function only elsewhere."""
    library = SYSTEM / "bcryptprimitives.dll"
    if not library.exists():
        exports = CACHE / "bcryptprimitives.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n", encoding="ascii")
        subprocess.run(["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports], check=True)


def remove_powershell_stub():
    """It runs nothing and exits with 0. Without it, tests that need PowerShell skip and say why."""
    (SYSTEM / "WindowsPowerShell" / "v1.0" / "powershell.exe").unlink(missing_ok=True)


def install_dependencies():
    wanted = ["-r", "pyproject.toml", "--group", "test", "pip"]
    platform = ["--python-version", PYTHON_VERSION, "--python-platform", "x86_64-pc-windows-msvc"]
    target = ["--target", VENV / "Lib" / "site-packages", "--only-binary", ":all:", "--compile-bytecode"]
    subprocess.run(
        ["uv", "pip", "install", "-q", "-p", sys.executable, *platform, *target, *wanted],
        cwd=ROOT,
        check=True,
    )


def install_hookrig():
    with tempfile.TemporaryDirectory() as folder:
        # Building in a copy keeps a leftover build/ out of the wheel, and out of the checkout.
        source = Path(folder, "source")
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "tests", "*.egg-info"))
        subprocess.run(["uv", "build", "-q", "--wheel", "-o", folder, source], check=True)
        wheel = windows_path(next(Path(folder).glob("*.whl")))
        # Only pip on Windows writes hookrig.exe and context-mode.exe.
        wine_or_exit(
            PYTHON, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--force-reinstall", wheel
        )


def lock_cache():
    """Wait for other runs, and keep them out until this process ends: they share one Wine server."""
    CACHE.mkdir(parents=True, exist_ok=True)
    os.lockf(os.open(CACHE / "lock", os.O_CREAT | os.O_WRONLY), os.F_LOCK, 0)


def set_up():
    install_python()
    install_random_library()
    remove_powershell_stub()
    install_dependencies()
    install_hookrig()
