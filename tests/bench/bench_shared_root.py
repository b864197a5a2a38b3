"""Both tools in one data root, project and thread: neither may change the other's files."""

import os
import re
import time

# Past both of the peer's retention periods, and short of ours.
AGE_SECONDS = 20 * 86_400


def run(bench):
    ours, peer = bench.sides()
    vars(peer).update(vars(ours))
    root = ours.codex_home / "context-mode"
    with ours.server() as server:
        run_id = re.search(r"run-[0-9a-f]{8}", fill(ours, server).text)[0]
        before = contents(root)
        for path in root.rglob("*"):
            os.utime(path, (time.time() - AGE_SECONDS,) * 2)
        with peer.server() as other:
            fill(peer, other)
            other.call("ctx_purge", confirm=True, scope="project")
            fill(peer, other)
        after = contents(root)
        bench.at_least("our files in the data root", len(before), 5, "files")
        bench.at_most(
            "of those, changed or deleted by the peer", len(before.items() - after.items()), 0, "files"
        )
        server.search("okapi").expect("Ituri")
        server.call("ctx_read", source=run_id, start=-1).expect("30000")
        server.call("ctx_purge", confirm=True, scope="project")
    ours.command("purge", "--all", "--yes")
    theirs = after.items() - before.items()
    bench.at_least("the peer's files in the data root", len(theirs), 2, "files")
    bench.at_most("of those, changed or deleted by us", len(theirs - contents(root).items()), 0, "files")


def fill(side, server):
    side.hook("SessionStart", source="startup")
    side.hook("UserPromptSubmit", prompt="Never feed the okapi.")
    side.hook("Stop", stop_hook_active=False, last_assistant_message="Noted.")
    server.call("ctx_index", content="# Okapi\n\nThe okapi lives in the Ituri forest.", source="zoo")
    server.call("ctx_batch_execute", commands=[{"label": "a", "command": "echo tapir"}], queries=["tapir"])
    return server.shell("seq 30000")


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
