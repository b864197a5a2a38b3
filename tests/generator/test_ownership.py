import pytest
from our_hooks import generated_hooks
from user_homes import NODE_CONTEXT, NODE_SOPHIA

from hookrig.generator.ownership import find_owner, is_node_server
from hookrig.hooks.packs import PACKS


@pytest.mark.parametrize("pack", PACKS)
def test_every_generated_command_is_recognised(pack):
    groups = [group for groups in generated_hooks(pack)["hooks"].values() for group in groups]
    owners = {find_owner(group["hooks"][0]["command"]) for group in groups}
    assert owners == {(pack, hook.name) for hook in PACKS[pack].hooks}


@pytest.mark.parametrize(
    ("command", "pack"),
    [
        (NODE_SOPHIA, "sophia"),
        ("node /repo/scripts/hooks/sophia-user-prompt-submit.js", "sophia"),
        ('"node" "/repo/x.js" "--managed-by" "sophia-mcp-hooks"', "sophia"),
        (NODE_CONTEXT, "context"),
        ("context-mode hook codex stop >/dev/null 2>&1 &", "context"),
        ("CONTEXT_MODE_PLATFORM=codex '/my home/.local/bin/context-mode' hook codex stop || true", "context"),
        ("& 'C:\\npm\\context-mode.cmd' hook codex pretooluse", "context"),
        ("npx -y @pennixrv/context-mode@beta hook codex stop 2>/dev/null", "context"),
        ('node "/lib/node_modules/context-mode/hooks/codex/posttooluse.mjs"', "context"),
        ("node /lib/context-mode/cli.bundle.mjs hook codex stop", "context"),
    ],
)
def test_entries_of_the_node_versions_are_recognised(command, pack):
    assert find_owner(command) == (pack, None)


@pytest.mark.parametrize(
    "command",
    [
        "my-context-mode hook codex stop",
        "context-mode stats",
        "echo 'context-mode hook codex stop'",
        "./mine.sh && context-mode hook codex stop",
        "./mine.sh\ncontext-mode hook codex stop",
        "./mine.sh & context-mode hook codex stop",
        "./mine.sh &&\n  context-mode hook codex stop",
        "(./mine.sh); context-mode hook codex stop",
        "context-mode hook codex stop\n\n./mine.sh",
        "context-mode hook codex stop # then mine\n./mine.sh",
        "node x.js --managed-by sophia-mcp-hooks-fork",
        "python launch.py sql --managed-by context-mode-2",
        "node /other/hooks/codex/stop.mjs",
        "echo 'sophia-",
        None,
    ],
)
def test_look_alikes_belong_to_somebody_else(command):
    assert find_owner(command) is None


def test_a_node_server_is_told_from_one_in_a_folder_of_that_name():
    assert is_node_server({"command": "npx", "args": ["-y", "@pennixrv/context-mode@beta"]})
    assert is_node_server({"command": "node", "args": ["C:\\npm\\context-mode\\start.mjs"]})
    assert not is_node_server({"command": "/context-mode/python", "args": ["-I", "-m", "hookrig.context"]})
    assert not is_node_server({"command": "my-context-mode"})
