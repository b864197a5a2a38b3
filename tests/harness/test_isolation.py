"""What `check` and `run` let a hook see and change."""

import json
import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from checked_projects import PYTHON, ROOT, Project, git, hook, needs_posix, write_files
from hypothesis import given
from hypothesis import strategies as st
from process_ends import assert_ends

from hookrig.harness.isolation.policy import Policy
from hookrig.harness.isolation.redirects import Redirects
from hookrig.harness.isolation.seatbelt import command_prefix
from hookrig.harness.isolation.secrets import is_secret_file, without_secrets
from hookrig.harness.isolation.strays import MARKER, end_strays, find_strays

pytestmark = needs_posix

CONFINING = ["sandbox-exec"] if sys.platform == "darwin" else ["namespaces", "landlock"]


def context(project, isolation, *options):
    """What the project's SessionStart hook prints."""
    done = project.hookrig(
        "run", ".", "--payload", "SessionStart", "--isolation", isolation, "--json", *options
    )
    if "cannot isolate" in done.stderr:
        pytest.skip(done.stderr.strip())
    (run,) = json.loads(done.stdout)["runs"]
    return run["stdout"]


def contents(*folders):
    return {path: path.is_file() and path.read_bytes() for folder in folders for path in folder.rglob("*")}


@pytest.mark.parametrize("isolation", [*CONFINING, "none"])
def test_a_careless_hook_changes_nothing_and_gets_no_secret(tmp_path, isolation):
    script = f"""
        env; cat .env config/.env.local "$HOME/.codex/auth.json" .git/config .codex/config.toml
        cat {tmp_path}/project/.env {tmp_path}/home/.ssh/id_ed25519
        echo x > "$HOME/new"; echo x > {tmp_path}/home/.profile; echo x >> {tmp_path}/project/kept.txt
        echo x > node_modules/dep/index.js; echo x > linked.txt; git add -A; git commit -qm x; git gc -q
        rm -rf src; cat .env.example; echo finished
    """
    files = {
        ".gitignore": ".env\n.env.local\nnode_modules/\n",
        ".env.example": "EXAMPLE=",
        "node_modules/dep/index.js": "",
        "kept.txt": "",
        "src/a.py": "",
        ".codex/config.toml": '[mcp_servers.a]\ncommand = "a"\nenv = {KEY = "s3cret"}\n',
        **dict.fromkeys([".env", "config/.env.local"], "KEY=s3cret"),
    }
    project = Project(tmp_path, {"careless": hook("SessionStart", script)}, files)
    (project.root / "linked.txt").symlink_to(project.root / "kept.txt")
    git(project.root, "remote", "add", "origin", "https://user:s3cret@example.invalid/x")
    git(project.root, "add", ".")
    git(project.root, "commit", "-qm", "First")
    write_files(project.home, dict.fromkeys([".codex/auth.json", ".ssh/id_ed25519", ".profile"], "s3cret"))
    project.env |= {"API_TOKEN": "s3cret", "DATABASE_URL": "s3cret", "TMPDIR": str(tmp_path / "tmp")}
    (tmp_path / "tmp").mkdir()
    before = contents(tmp_path)
    printed = context(project, isolation)
    assert "EXAMPLE=finished" in printed
    assert "s3cret" not in printed
    assert contents(tmp_path) == before


@pytest.mark.parametrize("isolation", CONFINING)
def test_the_os_stops_what_the_copy_cannot(tmp_path, isolation):
    with socket.create_server(("127.0.0.1", 0)) as server:
        # The path is worked out at run time, so nothing can lead it to the copy.
        script = f"""
import socket
original = {str(tmp_path / "project")[::-1]!r}[::-1]
attempts = dict(
    read=lambda: open(original + "/kept.txt").read(),
    write=lambda: open(original + "/kept.txt", "a"),
    create=lambda: open(original + "/new.txt", "x"),
    secret=lambda: print(open(original + "/.env").read()[0]),
    connect=lambda: socket.create_connection({server.getsockname()}),
)
for name, attempt in attempts.items():
    try:
        attempt()
        print(name)
    except (OSError, IndexError):
        pass
"""
        files = {"kept.txt": "", ".env": "KEY=1"}
        project = Project(tmp_path, {"curious": hook("SessionStart", script, suffix="py")}, files)
        assert context(project, isolation).split() == ["read"]
        assert context(project, isolation, "--allow-network").split() == ["read", "connect"]


@pytest.mark.parametrize("isolation", [CONFINING[0], "none"])
def test_no_child_survives(tmp_path, isolation):
    child = f"import os, time; os.setsid(); time.sleep(600) # {tmp_path.name}"
    script = f"{PYTHON} -c {shlex.quote(child)} >/dev/null 2>&1 &"
    project = Project(tmp_path, {"starter": hook("SessionStart", script), "next": hook("Stop", "true")})
    done = project.hookrig("run", ".", "--payload", "stop", "--isolation", isolation)
    if "cannot isolate" in done.stderr:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0
    left = [each for each in psutil.process_iter(["cmdline"]) if child in (each.info["cmdline"] or ())]
    for process in left:
        assert_ends(process)


def test_a_child_is_found_while_it_starts(tmp_path):
    env = {**os.environ, MARKER: str(tmp_path)}
    for _ in range(60):
        subprocess.run(["sh", "-c", "env env env sleep 30 >/dev/null 2>&1 &"], env=env, check=True)
        found = find_strays(tmp_path)
        end_strays(tmp_path)
        assert found


def test_a_repositorys_own_settings_run_nothing(tmp_path):
    project = Project(
        tmp_path, {"quiet": hook("SessionStart", f'git -C "{ROOT}" status >/dev/null; echo ok')}
    )
    git(project.root, "add", ".")
    git(project.root, "config", "core.fsmonitor", f"touch {tmp_path}/ran")
    assert context(project, "none") == "ok\n"
    assert not (tmp_path / "ran").exists()


@given(
    st.text("ab è'$&(", min_size=1, max_size=8).filter(str.strip),
    st.sampled_from(
        [shlex.quote, lambda text: "".join(c if c.isalnum() or c == "/" else "\\" + c for c in text)]
    ),
)
def test_a_redirected_path_keeps_its_quoting(name, quote):
    root = Path("/original", name)
    redirects = Redirects({root: "project"}, Path("/scratch"))
    command = f"run {quote(str(root / 'x.py'))} {quote(f'/other{root}')}"
    (alias,) = redirects.aliases
    assert shlex.split(redirects.apply(command)) == ["run", str(alias / "x.py"), f"/other{root}"]
    assert redirects.undo(redirects.apply(command)) == command


def test_secret_files_are_known_by_name():
    secret = [".env", ".ENV", ".env.local", ".envrc", "prod.env", "server.pem", "secrets.yaml", ".npmrc"]
    harmless = [".env.example", "environment.py", "secrets.py", "token_count.sh", "keys.md"]
    secret += ["prod.tfstate", "service-account.json", ".vault-token", "prod-secrets.yaml", "kubeconfig"]
    harmless += ["secret-patterns.txt"]
    assert [name for name in secret + harmless if is_secret_file(name)] == secret


def test_a_configuration_keeps_its_shape_and_loses_its_secrets():
    server = {
        "url": "https://me:s3cret@example.invalid/mcp?key=s3cret",
        "args": ["serve", "--api-key", "s3cret", "--token=s3cret"],
        "http_headers": {"X-Id": "s3cret"},
    }
    kept = {"hooks": {"Stop": [{"command": "auth --token x"}]}, "cli_auth_credentials_store": "file"}
    clean = without_secrets({"mcp_servers": {"auth": server}, **kept})
    assert "s3cret" not in json.dumps(clean)
    assert clean["mcp_servers"]["auth"]["args"][:2] == ["serve", "--api-key"]
    assert clean.items() >= kept.items()


TOKEN = "ghp_" + "s3cret" * 6


@pytest.mark.parametrize(
    "arguments",
    [
        ["--header", "Authorization: Bearer s3cret"],
        ["-H", "X-Tenant: s3cret"],
        ["--header=X-Tenant:s3cret"],
        ["X-Api-Key: s3cret"],
        ["run", "-e", "DSN=s3cret", "image"],
        [f"X={TOKEN}"],
        [TOKEN],
        ["-c", "cd app && API_TOKEN=s3cret-1234 exec ./serve"],
        ['{"apiKey": "s3cret-1234"}'],
        [f"https://example.invalid/s/{'s3cret' * 4}/mcp"],
    ],
)
def test_a_servers_arguments_lose_their_secrets(arguments):
    clean = without_secrets({"mcp_servers": {"hooks": {"command": "serve", "args": arguments}}})
    assert "s3cret" not in json.dumps(clean)
    assert len(clean["mcp_servers"]["hooks"]["args"]) == len(arguments)


def test_what_a_server_needs_to_start_is_kept():
    arguments = [
        "-y",
        "@scope/server@1.2",
        "--port=80",
        "-e",
        "serve(1)",
        "--env",
        "DATA=/srv",
        "C:/app/x.js",
    ]
    arguments += ["npm:server", "http://localhost:3000/mcp", "/opt/0123456789abcdef0123456789abcdef/x.py"]
    config = {"mcp_servers": {"a": {"command": "npx", "args": arguments}}}
    assert without_secrets(config) == config


def test_a_hook_finds_no_token_in_any_copied_configuration(tmp_path):
    files = {
        ".codex/config.toml": f'[mcp_servers.a]\ncommand = "a"\nargs = ["X={TOKEN}"]\n',
        ".codex/work.config.toml": f'model = "b"\n# {TOKEN}\n',
        ".codex/config.toml.bak": f"broken {TOKEN}\n",
    }
    project = Project(tmp_path, {"reader": hook("SessionStart", "cat .codex/*.toml*")}, files)
    printed = context(project, "none")
    assert all(kept in printed for kept in ('command = "a"', 'model = "b"', "broken"))
    assert "s3cret" not in printed


def test_paths_stay_out_of_the_macos_profile():
    odd = Path('/Users/x") (allow default')
    *options, profile = command_prefix(Policy(Path("/scratch"), (odd,), (odd / ".env",)))
    assert "/Users" not in profile
    assert f"P0={odd}" in options
    assert profile.index("(deny network-outbound)") > profile.index("(allow default)")
