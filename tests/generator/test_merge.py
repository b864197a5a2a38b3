"""Properties of install and uninstall, over homes in many shapes and styles."""

import json
from pathlib import Path

import tomlkit
from hypothesis import given
from hypothesis import strategies as st
from user_homes import NODE_CONTEXT, NODE_SOPHIA, command, group

from hookrig.generator.codex_config import CodexHome, table
from hookrig.generator.events import EVENTS
from hookrig.generator.hookfile import parse_hook_file
from hookrig.generator.merge import Request, Texts, add_packs, remove_packs
from hookrig.generator.pack_hooks import Runtime, select_hooks
from hookrig.generator.receipt import Receipt
from hookrig.generator.toml_edits import parse, set_values
from hookrig.generator.trust import trust_key, trust_record

FOLDER = Path("/no such home/.codex").resolve()
HOME = CodexHome(FOLDER, (FOLDER,))
BOTH = ("sophia", "context")
NODE = (NODE_SOPHIA, NODE_CONTEXT)

commands = st.sampled_from(["mine", "echo 'è 用户' \"],#\"", "mine too", *NODE])
handlers = commands.map(command) | st.just({"type": "prompt"})
groups = st.fixed_dictionaries(
    {"hooks": st.lists(handlers, max_size=3)}, optional={"matcher": st.sampled_from(["Bash", "*", None])}
)
events = st.dictionaries(
    st.sampled_from(["SessionStart", "PreToolUse", "Stop", "SessionEnd", "Unknown"]),
    st.lists(groups, max_size=3),
    min_size=1,
)
documents = st.fixed_dictionaries({"hooks": events}, optional={"description": st.just("mine")})
SETTINGS = [
    "",
    '\ufeff# mine\nmodel = "x" # why',
    "[features]\nhooks = false # for now\n\n# servers\n[mcp_servers.other]\ncommand = 'x'\n",
    "features.codex_hooks = false\nmcp_servers = {\n  other = { command = 'x' }, # why\n}\n",
    "[mcp_servers.context-mode] # old\ncommand = 'context-mode'\n[mcp_servers.context-mode.env]\nA = 'b'\n",
    "mcp_servers.context-mode = { command = 'npx', args = [ 'context-mode' ], env_vars = ['A'] }\n",
]


@st.composite
def hooks_texts(draw):
    if draw(st.integers(0, 5)) == 5:
        return draw(st.sampled_from([None, "{}", "{ }\n", '{"hooks":{\n}}', '{"description": "x"}']))
    text = json.dumps(
        draw(documents),
        indent=draw(st.sampled_from([None, 0, 2, 4, "\t"])),
        separators=draw(st.sampled_from([(",", ":"), (",", ": "), (" , ", " : ")])),
        ensure_ascii=draw(st.booleans()),
    )
    return text.replace("[]", draw(st.sampled_from(["[]", "[ ]"]))) + draw(st.sampled_from(["", "\n"]))


def loaded(hooks):
    return parse_hook_file((hooks or "{}").encode(), HOME.hooks_file).handlers


@st.composite
def homes(draw):
    hooks, config = draw(hooks_texts()), draw(st.sampled_from(SETTINGS))
    keys = [trust_key(handler) for handler in loaded(hooks) if draw(st.booleans())]
    keys += draw(st.lists(st.sampled_from([f"{HOME.hooks_file}:stop:1:0", "/project/hooks.json:stop:0:0"])))
    state = {key: {"trusted_hash": f"#{n}", "enabled": draw(st.booleans())} for n, key in enumerate(keys)}
    if state and draw(st.booleans()):
        config += "\n" + tomlkit.dumps({"hooks": {"state": state}})
    elif state:
        inline = tomlkit.inline_table()
        inline.update(state)
        config += f"\n[hooks]\nstate = {inline.as_string()}\n"
    newline = draw(st.sampled_from(["\n", "\r\n"]))
    texts = (hooks, config or draw(st.sampled_from([None, ""])))
    return Texts(*(text and text.replace("\n", newline) for text in texts))


@st.composite
def requests(draw):
    packs = draw(st.sampled_from([("sophia",), ("context",), BOTH]))
    root = Path(draw(st.sampled_from(["/one", "/it's 用户"])))
    chosen = select_hooks(packs, draw(st.sampled_from([(), ("SessionStart",), ("PreToolUse",)])))
    runtime = Runtime(root / "python", root / "hooks" / "launch.py")
    return Request(runtime, chosen, trust=draw(st.booleans()), enable_hooks=draw(st.booleans()))


def strangers(texts, kept=lambda text: "--managed-by" not in text and text not in NODE):
    """Other people's handlers, in order, each with the trust record that Codex would find for it."""
    config = parse(texts.config or "")
    return [
        (handler.event, handler.matcher, handler.command, trust_record(config, trust_key(handler)))
        for handler in loaded(texts.hooks)
        if kept(handler.command)
    ]


@given(homes(), requests())
def test_install_adds_each_hook_once_and_a_second_changes_nothing(texts, request):
    added, receipt = add_packs(HOME, texts, Receipt(), request)
    ours = [handler.command for handler in loaded(added.hooks) if "launch.py" in handler.command]
    assert len(ours) == len(set(ours)) == len(request.hooks)
    for pack, node in zip(BOTH, NODE, strict=True):
        assert pack not in request.packs or node not in [handler.command for handler in loaded(added.hooks)]
    assert add_packs(HOME, added, receipt, request) == (added, receipt)


@given(homes(), requests())
def test_install_keeps_comments_line_ends_and_other_settings(texts, request):
    added, _ = add_packs(HOME, texts, Receipt(), request)
    for before, after in zip(texts, added, strict=True):
        if before and "\r\n" in before:
            assert after.count("\n") == after.count("\r\n")
    for comment in ("# mine", "# why", "# for now", "# servers", "# old"):
        assert (comment in (texts.config or "")) == (comment in (added.config or ""))
    old, new = parse(texts.config or ""), parse(added.config or "")
    for keys in (("mcp_servers", "other"), ("mcp_servers", "context-mode", "env")):
        assert table(old, *keys) == table(new, *keys)
    assert request.enable_hooks or table(old, "features") == table(new, "features")


@given(homes(), st.lists(requests(), min_size=1, max_size=3), st.sampled_from([[BOTH], [BOTH[:1], BOTH[1:]]]))
def test_any_installs_then_uninstall_restore_every_byte(texts, installs, removals):
    now, receipt = texts, Receipt()
    for request in installs:
        now, receipt = add_packs(HOME, now, receipt, request)
        assert strangers(now) == strangers(texts)
    for packs in removals:
        now, receipt = remove_packs(HOME, now, receipt, packs)
        assert strangers(now) == strangers(texts)
    assert (now, receipt) == (texts, Receipt())


@given(homes(), requests(), requests())
def test_uninstalling_the_second_pack_undoes_just_its_install(texts, first, second):
    first = Request(first.runtime, select_hooks(["sophia"]), first.trust, first.enable_hooks)
    second = Request(second.runtime, select_hooks(["context"]), second.trust, second.enable_hooks)
    between, receipt = add_packs(HOME, texts, Receipt(), first)
    assert remove_packs(HOME, *add_packs(HOME, between, receipt, second), ["context"])[0] == between


@given(homes(), requests(), requests(), st.booleans())
def test_what_the_user_adds_later_survives_upgrade_and_uninstall(texts, request, upgrade, inside_our_group):
    added, receipt = add_packs(HOME, texts, Receipt(), request)
    document = json.loads(added.hooks)
    for event in EVENTS.keys() & document["hooks"].keys():
        if inside_our_group and document["hooks"][event]:
            document["hooks"][event][-1]["hooks"].append(command("later"))
        else:
            document["hooks"][event].append(group("later"))
    hooks = json.dumps(document, indent=1)
    later = [trust_key(handler) for handler in loaded(hooks) if handler.command == "later"]
    config = set_values(added.config or "", {("hooks", "state", key, "trusted_hash"): key for key in later})
    edited = Texts(hooks, config + "\n# later\n")

    upgraded, receipt = add_packs(HOME, edited, receipt, upgrade)
    removed, _ = remove_packs(HOME, upgraded, receipt, BOTH)

    assert strangers(edited) == strangers(upgraded) == strangers(removed)
    assert "launch.py" not in removed.hooks
    assert "# later" in removed.config
    assert parse(removed.config).get("mcp_servers") in (parse(texts.config or "").get("mcp_servers"), {})
    returned, displaced = (strangers(state, NODE.__contains__) for state in (removed, texts))
    assert sorted(map(repr, returned)) == sorted(map(repr, displaced))
