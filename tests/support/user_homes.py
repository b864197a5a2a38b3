"""Files that users have in their Codex homes, and the real Codex's view of them."""

import json

from hookrig.harness.app_server import list_hooks, start_app_server
from hookrig.harness.codex_binary import find_codex

NODE_SOPHIA = 'node "C:\\my repo\\scripts\\hooks\\sophia-session-start.js" --managed-by sophia-mcp-hooks'
NODE_CONTEXT = "context-mode hook codex stop"


def command(text, **fields):
    return {"type": "command", "command": text, **fields}


def group(*commands, **fields):
    return {**fields, "hooks": [command(text) for text in commands]}


def write_hooks(folder, **events):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hooks.json").write_text(json.dumps({"hooks": events}, indent=2), encoding="utf-8")


def read_hooks(folder):
    return json.loads((folder / "hooks.json").read_bytes())["hooks"]


def chosen_codex(pytestconfig):
    return find_codex(pytestconfig.getoption("--hookrig-codex", None))


def codex_listing(codex, sandbox):
    with start_app_server(codex, sandbox.env, sandbox.temp) as server:
        listing = list_hooks(server, sandbox.cwd)
    assert listing["errors"] == []
    return listing["hooks"]


def review_in_codex(codex, sandbox, wanted=lambda hook: True, **record):
    """Have Codex itself record trust, as its review screen does."""
    with start_app_server(codex, sandbox.env, sandbox.temp) as server:
        hooks = filter(wanted, list_hooks(server, sandbox.cwd)["hooks"])
        value = {hook["key"]: {"trusted_hash": hook["currentHash"], **record} for hook in hooks}
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": value}
        server.request("config/batchWrite", {"edits": [edit]})
