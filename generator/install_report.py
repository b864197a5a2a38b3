"""What install and uninstall tell the user."""

from collections.abc import Collection, Iterator

from . import toml_edits
from .codex_config import CodexHome, disabling_flag, enabled_plugins, table
from .hook_slots import Slot, read_slots
from .hookfile import parse_hook_file
from .merge import Texts, trust_needed
from .ownership import SERVER_NAME, is_node_server, is_our_server, our_server_script
from .server_entry import OUR_KEYS, server_entry, split_data_root
from .trust import STATE, is_enabled, trust_record, trust_status


def install_warnings(home: CodexHome, texts: Texts, packs: Collection[str]) -> Iterator[str]:
    config = toml_edits.parse(texts.config or "")
    if flag := disabling_flag(config):
        yield f"No hook will run: {home.config_file} has features.{flag} = false. Add --enable-hooks."
    if parse_hook_file((texts.config or "").encode(), home.config_file).handlers:
        yield (
            f"{home.config_file} has hooks too. All will run, but Codex warns when both files have some. "
            "To quiet it, move them into hooks.json."
        )
    if "context" not in packs:
        return
    entry = server_entry(texts.config)
    if not is_enabled(entry):
        yield f"The MCP server will not start: [mcp_servers.{SERVER_NAME}] has enabled = false."
    for name in split_data_root(entry, home):
        yield f"The server's `env` sets {name}, which the hooks do not see. Set it for Codex itself instead."
    for plugin in enabled_plugins(config):
        if plugin.partition("@")[0] == SERVER_NAME:
            yield f"The plugin {plugin} is on too, so hooks will run twice. Switch it off under /plugins."
    for name in table(config, "mcp_servers"):
        if is_node_server(other := table(config, "mcp_servers", name)) and is_enabled(other):
            yield f"[mcp_servers.{name}] starts context-mode too, so its tools appear twice. Remove it."


def trust_notes(home: CodexHome, texts: Texts, packs: Collection[str]) -> Iterator[str]:
    config = toml_edits.parse(texts.config or "")
    waiting = []
    for name, digest, keys in trust_needed(home, texts.hooks or "", packs):
        records = [trust_record(config, key) for key in keys]
        if not all(map(is_enabled, records)):
            yield f"The {name} hook stays switched off, as it was. /hooks in Codex switches it on."
        elif all(trust_status(record, digest) != "trusted" for record in records):
            waiting.append(name)
    if waiting:
        yield (
            f"Codex skips these hooks until you trust them: {', '.join(waiting)}. "
            "Start Codex and review them under /hooks, or run this command again with --trust."
        )


def describe(before: Texts, after: Texts) -> list[str]:
    """The differences between the two states, one line each."""
    old, new = read_slots(before.hooks), read_slots(after.hooks)
    return [*_handler_changes(old, new), *_config_changes(before.config, after.config)]


def _handler_changes(old: list[Slot], new: list[Slot]) -> Iterator[str]:
    for owner in dict.fromkeys(slot.owner for slot in old + new if slot.owner):
        was, now = ([(s.position.event, s.group) for s in slots if s.owner == owner] for slots in (old, new))
        events = ", ".join(dict.fromkeys(event for event, _ in now or was))
        if owner.hook is None and len(was) != len(now):
            verb = "put back" if now else "replaced"
            yield f"hooks.json: {verb} the hooks of the {owner.pack} pack's Node version ({events})"
        elif owner.hook and was != now:
            verb = "updated" if was and now else "added" if now else "removed"
            yield f"hooks.json: {verb} the {owner.pack} pack's {owner.hook} hook ({events})"


def _config_changes(before: str | None, after: str | None) -> Iterator[str]:
    was, now = server_entry(before), server_entry(after)
    if is_node_server(was) != is_node_server(now):
        verb, other = ("replaced", was) if is_our_server(now) else ("put back", now)
        kind = "hand-registered" if our_server_script(other) else "Node"
        yield f"config.toml: {verb} the {kind} {SERVER_NAME} server"
    elif was != now:
        verb = "updated" if was and now else "registered" if now else "removed"
        lost = ", ".join(key for key in was if key not in now and key not in OUR_KEYS)
        yield f"config.toml: {verb} the MCP server {SERVER_NAME}" + (lost and f", with your {lost}")
    old, new = toml_edits.parse(before or ""), toml_edits.parse(after or "")
    for flag, value in table(new, "features").items():
        if isinstance(value, bool) and table(old, "features").get(flag) != value:
            yield f"config.toml: set features.{flag} = {str(value).lower()}"
    old, new = table(old, *STATE), table(new, *STATE)
    counts = {
        "added": len(new.keys() - old.keys()),
        "updated": sum(old[key] != new[key] for key in old.keys() & new.keys()),
        "removed": len(old.keys() - new.keys()),
    }
    if any(counts.values()):
        yield "config.toml: trust records " + ", ".join(f"{verb}: {n}" for verb, n in counts.items() if n)
