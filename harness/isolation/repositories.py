"""What git knows about a folder, and the little that a copy needs to be the same repository."""

import hashlib
import os
import re
import subprocess
import zlib
from pathlib import Path
from typing import NamedTuple

# No remote's address, credential, filter or git hook comes along. The copy's files have new inodes.
_CONFIG = b"""\
[core]
\trepositoryformatversion = 1
\tcheckStat = minimal
\ttrustctime = false
\tfilemode = false
[extensions]
\tobjectformat = %s
[user]
\tname = hookrig
\temail = hookrig@example.invalid
"""
_REMOTE = """\
[remote "{0}"]
\turl = https://example.invalid/owner/project.git
\tfetch = +refs/heads/*:refs/remotes/{0}/*
"""
_BRANCH = '[branch "{}"]\n\tremote = {}\n\tmerge = {}\n'
_UPSTREAM = re.compile(r"^([\w./+-]+) ([\w.-]+) ([\w./+-]+)$", re.MULTILINE)


class Listing(NamedTuple):
    """Relative paths with forward slashes. An ignored folder ends in one."""

    tracked: frozenset[str]
    ignored: frozenset[str]


def _git(folder: Path, *arguments: str) -> str:
    """Git's answer, or nothing where there is no git or no repository."""
    # core.fsmonitor names a program to run, and this repository may be a stranger's.
    argv = ["git", "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout)


def list_repository(folder: Path) -> Listing:
    tracked = _git(folder, "ls-files", "-z")
    ignored = _git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return Listing(frozenset(tracked.split("\0")), frozenset(ignored.split("\0")))


def add_first_commit(git_folder: Path) -> None:
    """Give a stand-in project the history that any real one has, so that `git log` and HEAD work."""
    author = "hookrig <hookrig@example.invalid> 1700000000 +0000"
    tree = _store(git_folder, "tree", "")
    commit = _store(
        git_folder, "commit", f"tree {tree}\nauthor {author}\ncommitter {author}\n\nFirst commit\n"
    )
    branch = git_folder / (git_folder / "HEAD").read_text(encoding="ascii").split()[-1]
    branch.parent.mkdir(parents=True, exist_ok=True)
    branch.write_bytes(f"{commit}\n".encode())


def _store(git_folder: Path, kind: str, text: str) -> str:
    data = f"{kind} {len(text)}\0{text}".encode()
    name = hashlib.sha1(data, usedforsecurity=False).hexdigest()
    folder = git_folder / "objects" / name[:2]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name[2:]).write_bytes(zlib.compress(data))
    return name


def _upstreams(root: Path) -> str:
    """The settings that `@{upstream}` needs, with a made-up address for each remote."""
    form = "--format=%(refname:lstrip=2) %(upstream:remotename) %(upstream:remoteref)"
    branches = _UPSTREAM.findall(_git(root, "for-each-ref", form, "refs/heads"))
    remotes = sorted({"origin", *(remote for _, remote, _ in branches)} - {"."})
    return "".join([*map(_REMOTE.format, remotes), *(_BRANCH.format(*branch) for branch in branches)])


def repository_parts(root: Path) -> dict[str, Path | bytes]:
    """The files of a .git folder for a copy of `root`, which borrows the original's objects."""
    if not (root / ".git").exists():
        return {}
    answer = _git(root, "rev-parse", "--git-dir", "--git-common-dir", "--show-object-format").splitlines()
    if len(answer) != 3:
        return {}
    own, common = (root / answer[0]).resolve(), (root / answer[1]).resolve()
    files = {path.name: path for path in (own / "HEAD", own / "index", *own.glob("sharedindex.*"))}
    for pattern in ("packed-refs", "shallow", "info/exclude", "refs/**/*", "reftable/*"):
        files |= {path.relative_to(common).as_posix(): path for path in common.glob(pattern)}
    config = _CONFIG % answer[2].encode() + _upstreams(root).encode()
    if (common / "reftable").is_dir():
        config += b"[extensions]\n\trefstorage = reftable\n"
    return {
        **{name: path for name, path in files.items() if path.is_file()},
        "config": config,
        "objects/info/alternates": os.fsencode(common / "objects") + b"\n",
    }
