"""Prove that the package works where users put it: `python tests/package_check.py [WHEEL]`.

It is installed from a wheel and from a git URL, each with `uv tool install` and with `pip install`.
This needs git, uv, and a Codex: the `codex` extra in this interpreter, or HOOKRIG_CODEX.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SCRIPTS = "Scripts" if os.name == "nt" else "bin"

# A stranger's project. Its `hooks` package must not be mistaken for ours, nor ours for it.
STRANGER = {
    "hooks/__init__.py": 'GREETING = "from the stranger"\n',
    "hooks/greet.py": 'print("from the stranger")\n',
    "test_greeting.py": """
import sys
import hooks
from hookrig.generator.quoting import posix_command, powershell_command

def test_greeting(hookrig):
    argv = [sys.executable, hooks.__path__[0] + "/greet.py"]
    handler = {"type": "command", "command": posix_command(argv), "commandWindows": powershell_command(argv)}
    hookrig.load({"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}})
    assert hookrig.prompt("hello").context == hooks.GREETING
""",
}
USER_FILES = {"hooks.json": b'{"description": "mine", "hooks": {}}', "config.toml": b"# mine\r\n"}


def run(*argv, cwd, env=None):
    done = subprocess.run(
        list(map(str, argv)), cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=900
    )
    output = done.stdout.decode(errors="replace")
    if done.returncode:
        sys.exit(f"{argv} exited with {done.returncode}:\n{output}{done.stderr.decode(errors='replace')}")
    return output


def commit_clean_copy(folder):
    """A repository of the checkout's files, without ignored leftovers such as an old build/."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(CHECKOUT / name, folder / name)
    identity = ["-c", "user.name=hookrig", "-c", "user.email=hookrig@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *identity, *arguments, cwd=folder)
    return folder


def build_wheel(repository, folder):
    run("uv", "build", "--wheel", "--out-dir", folder, cwd=repository)
    return next(folder.glob("*.whl"))


def install_with_uv(source, folder):
    """The folder with the commands, and the interpreter behind them."""
    env = os.environ | {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    run("uv", "tool", "install", "--python", sys.executable, source, cwd=folder, env=env)
    return folder / "bin", folder / "tools" / "hookrig" / SCRIPTS / "python"


def install_with_pip(source, folder):
    run("uv", "venv", "--seed", "--python", sys.executable, "venv", cwd=folder)
    scripts = folder / "venv" / SCRIPTS
    run(scripts / "python", "-m", "pip", "install", "--no-compile", source, cwd=folder)
    return scripts, scripts / "python"


def check_plugin(python, project):
    for name, text in STRANGER.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    assert "1 passed" in run(python, "-m", "pytest", "-q", cwd=project)


def use_installation(commands, root):
    """Runs in the installed interpreter: install, a real Codex turn with both packs, and uninstall."""
    from hookrig import hooks
    from hookrig.harness import create_sandbox

    assert not Path(hooks.__file__).is_relative_to(CHECKOUT)
    sandbox = create_sandbox(root, "spaces")
    env = sandbox.env | {"HOOKRIG_CODEX": os.environ["HOOKRIG_CODEX"]}

    def call(name, *arguments):
        return run(shutil.which(name, path=commands), *arguments, cwd=sandbox.cwd, env=env)

    for name, content in USER_FILES.items():
        (sandbox.codex_home / name).write_bytes(content)
    assert call("hookrig", "--version").split()[-1] == call("context-mode", "--version").split()[-1]
    call("hookrig", "install", "--pack", "sophia", "--pack", "context", "--trust")
    report = json.loads(call("hookrig", "doctor", "--json"))
    assert report["codex_consulted"] and report["server"]["starts"], report
    call("context-mode", "doctor")
    config = sandbox.codex_home / "config.toml"
    installed = config.read_bytes()
    take_a_turn(sandbox)
    # The engine rewrites its sandbox's config.toml to trust the project.
    config.write_bytes(installed)
    call("hookrig", "uninstall")
    assert {name: (sandbox.codex_home / name).read_bytes() for name in USER_FILES} == USER_FILES
    assert any((sandbox.codex_home / "context-mode").iterdir())


def take_a_turn(sandbox):
    from hookrig.harness import Rig

    (sandbox.project / "AGENTS.md").write_text("Always mention the heron.", encoding="utf-8")
    with Rig(sandbox, "codex", trust="config") as rig:
        first = rig.prompt("Write a SQL query for the walrus table of the database")
        assert "heron" in first.context and first.model_received("[sql]"), first
        found = rig.mcp("context-mode", "ctx_search", {"queries": ["walrus"]})
        # Only the hook saw the prompt, so a hit shows that the server shares its data root.
        assert "walrus table" in found.tool_output, found.tool_output
        assert "walrus table" in rig.compact().context
        rig.stop()
        assert all(hook.status == "completed" for hook in rig.history), rig.history
        assert not any(entry.kind == "warning" for hook in rig.history for entry in hook.entries), rig.history


def find_codex():
    if chosen := os.environ.get("HOOKRIG_CODEX"):
        return os.path.abspath(shutil.which(chosen) or chosen)
    from codex_cli_bin import bundled_codex_path

    return str(bundled_codex_path())


def check_everything(wheel, scratch):
    env = os.environ | {"HOOKRIG_CODEX": find_codex()}
    repository = commit_clean_copy(scratch / "repository")
    sources = {
        "wheel": wheel.resolve() if wheel else build_wheel(repository, scratch / "dist"),
        "git": f"git+{repository.as_uri()}",
    }
    for kind, source in sources.items():
        for installer, install in {"uv tool": install_with_uv, "pip": install_with_pip}.items():
            started, folder = time.monotonic(), scratch / f"{installer} from {kind}"
            folder.mkdir()
            commands, python = install(source, folder)
            check_plugin(python, folder / "stranger")
            run(
                python,
                "-I",
                Path(__file__).resolve(),
                "--use",
                commands,
                folder / "user",
                cwd=folder,
                env=env,
            )
            print(f"ok  {installer} install from {kind} ({time.monotonic() - started:.0f} s)", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", nargs="?", type=Path, help="the wheel to test; by default one is built")
    parser.add_argument("--use", nargs=2, type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.use:
        use_installation(*arguments.use)
        return
    # Not under .nox, where install refuses an interpreter.
    with tempfile.TemporaryDirectory(prefix="hookrig-", ignore_cleanup_errors=True) as scratch:
        check_everything(arguments.wheel, Path(scratch).resolve())


if __name__ == "__main__":
    main()
