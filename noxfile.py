"""Every task of the project. `nox -l` lists them; a bare `nox` runs the smoke test."""

import os
import shutil
import tempfile
from pathlib import Path

import nox

nox.needs_version = ">=2025.2.9"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["smoke"]

ROOT = Path(__file__).parent
PROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
FOLDERS = ("hooks", "generator", "harness", "context")


def install_editable(session: nox.Session, *groups: str) -> None:
    session.install("-e", ".", *nox.project.dependency_groups(PROJECT, *groups))


def install_wheel(session: nox.Session, *arguments: str) -> None:
    """Install a fresh build, for work that an editable install would distort."""
    with tempfile.TemporaryDirectory() as folder:
        # In the checkout, a leftover build/ would put deleted modules back into the wheel.
        for name in FOLDERS:
            shutil.copytree(ROOT / name, Path(folder, name), ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(ROOT / name, folder)
        session.install(folder, *arguments, env={"UV_COMPILE_BYTECODE": "1"})


def chosen_codex(session: nox.Session, choice: str) -> str:
    """A Codex binary: a path, or a version or tag of the npm package, such as `latest`."""
    if Path(choice).is_file():
        return str(Path(choice).absolute())
    folder = session.cache_dir / f"codex-{choice}"
    session.run(
        "npm", "install", "--prefix", str(folder), f"@openai/codex@{choice}", external=True, silent=True
    )
    name = "codex.exe" if os.name == "nt" else "codex"
    return str(next(path for path in folder.glob(f"**/vendor/**/{name}") if path.is_file()).absolute())


@nox.session
def smoke(session: nox.Session) -> None:
    """Generate our hooks, replay them in every layout and compare the snapshots. Needs no Codex."""
    install_editable(session, "smoke")
    files = sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("tests/hooks/test_smoke_*.py"))
    session.run("pytest", "-q", "--hookrig-table", *files, *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run every test, those in the real Codex included."""
    install_editable(session, "test")
    session.run("pytest", "--numprocesses=auto", "--dist=worksteal", *session.posargs)


@nox.session
def snapshots(session: nox.Session) -> None:
    """Rewrite the snapshots and delete unused ones. Read the diff before you commit it."""
    install_editable(session, "test")
    session.run("pytest", "-q", "--snapshot-update")


@nox.session
def record(session: nox.Session) -> None:
    """Record the payloads again: from the pinned Codex, or `-- PATH|VERSION|latest`."""
    install_editable(session, "test")
    session.run(
        "python",
        "-m",
        "hookrig.harness.recording",
        *(chosen_codex(session, each) for each in session.posargs),
    )


@nox.session
def host(session: nox.Session) -> None:
    """Find where a Codex departs from our contract: `-- [PATH|VERSION|latest] [pytest options]`."""
    install_editable(session, "test")
    choice, *options = session.posargs or [None]
    env = {"HOOKRIG_CODEX": chosen_codex(session, choice)} if choice else {}
    session.run("pytest", "--numprocesses=auto", "--dist=worksteal", "-m", "host", *options, env=env)


@nox.session
def package(session: nox.Session) -> None:
    """Install a wheel as users do and work a real Codex turn with it: `-- [WHEEL]`."""
    session.install("uv", "openai-codex-cli-bin==0.163.0")
    session.run("python", "tests/package_check.py", *session.posargs)


@nox.session
def wine(session: nox.Session) -> None:
    """Run our hooks on Windows CPython against the same snapshots. Needs wine and micromamba."""
    session.install("uv")
    session.run("python", "tests/wine/run_wine.py", *session.posargs)


@nox.session(venv_backend="uv")
def bench(session: nox.Session) -> None:
    """Measure speed, size and quality beside the npm package context-mode: `-- [--quick] [NAME...]`."""
    # `hookrig install` refuses an interpreter under .nox, so the benchmarks get one elsewhere.
    with tempfile.TemporaryDirectory() as venv:
        session.run("python", "-m", "venv", "--without-pip", venv)
        python = str(Path(venv, "bin", "python"))
        install_wheel(session, f"--python={python}", *PROJECT["project"]["optional-dependencies"]["codex"])
        session.run(python, "tests/bench/run.py", *session.posargs, external=True)


@nox.session
def fit(session: nox.Session) -> None:
    """Fit the weights of search to its tuning queries, and write them into the source."""
    install_editable(session, "fit")
    session.run("python", "tests/bench/train_search.py")
    session.run("ruff", "format", "context/index/weights.py")


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code."""
    session.install(*nox.project.dependency_groups(PROJECT, "lint"))
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")


@nox.session
def types(session: nox.Session) -> None:
    """Run strict mypy on the source, as installed: mypy cannot follow the editable install."""
    install_wheel(session, *nox.project.dependency_groups(PROJECT, "types"))
    session.run("mypy", *(f"--package=hookrig.{name}" for name in FOLDERS))
