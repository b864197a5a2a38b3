"""Put packs into the texts of hooks.json and config.toml, and take them out. Nothing here writes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..hooks.packs import PACKS, Hook
from . import toml_edits
from .codex_config import CodexHome, disabling_flag, table
from .hook_slots import Slot, follow_handlers, read_slots, record_sources, swap_handlers
from .hookfile import parse_hook_file
from .ownership import Owner, is_node_server, is_our_server, our_hook
from .pack_hooks import Group, Runtime, hook_group, hooks_by_event, path_text
from .receipt import Displaced, Receipt, fingerprint
from .server_entry import OUR_KEYS, register_server, server_entry, unregister_server
from .toml_entries import Keys
from .trust import STATE, trust_hash, trust_key

NEW_HOOKS_FILE = '{\n  "hooks": {}\n}\n'


class Texts(NamedTuple):
    """None stands for a file that does not exist."""

    hooks: str | None
    config: str | None


@dataclass(frozen=True)
class Request:
    runtime: Runtime
    hooks: Sequence[tuple[str, Hook]]
    trust: bool = False
    enable_hooks: bool = False

    @property
    def packs(self) -> list[str]:
        return list(dict.fromkeys(pack for pack, _ in self.hooks))


def installed_packs(texts: Texts) -> set[str]:
    packs = {slot.our_pack for slot in read_slots(texts.hooks) if slot.our_pack}
    return packs | ({"context"} if is_our_server(server_entry(texts.config)) else set())


def trust_needed(home: CodexHome, hooks: str, packs: Collection[str]) -> Iterator[tuple[str, str, list[str]]]:
    """For each of our hooks in `hooks`: its name, its hash, and the keys under which Codex may seek it."""
    for handler in parse_hook_file(hooks.encode(), home.hooks_file).handlers:
        if name := our_hook(handler.command, packs):
            keys = [trust_key(handler, path_text(folder / "hooks.json")) for folder in home.spellings]
            yield name, trust_hash(handler), keys


def add_packs(home: CodexHome, texts: Texts, receipt: Receipt, request: Request) -> tuple[Texts, Receipt]:
    before = read_slots(texts.hooks)
    hooks = _with_handlers(texts.hooks or NEW_HOOKS_FILE, before, request)
    config = follow_handlers(texts.config or "", home, before, read_slots(hooks))
    if "context" in request.packs:
        config = register_server(config, request.runtime.python)
    if request.enable_hooks and (flag := disabling_flag(toml_edits.parse(config))):
        config = toml_edits.set_values(config, {("features", flag): True})
    if request.trust:
        config = _with_trust(config, home, hooks, request.packs)
    added = Texts(hooks, config or _if_it_exists(texts.config))
    if added == texts:
        return texts, receipt
    updated = _with_displaced(receipt, home, texts, request.packs)
    # One note for taking out just these packs, and one for taking out everything.
    for packs in (request.packs, list(PACKS)):
        wanted = _without_packs(home, texts, receipt, packs)
        _note_originals(updated, home, added, packs, wanted)
    return added, updated


def remove_packs(
    home: CodexHome, texts: Texts, receipt: Receipt, packs: Collection[str]
) -> tuple[Texts, Receipt]:
    removed = _without_packs(home, texts, receipt, packs)
    if removed == texts:
        return texts, receipt
    if not installed_packs(removed):
        return removed, Receipt()
    updated = Receipt(
        displaced={pack: entries for pack, entries in receipt.displaced.items() if pack not in packs},
        displaced_server={} if "context" in packs else receipt.displaced_server,
    )
    _note_originals(updated, home, removed, list(PACKS), _without_packs(home, texts, receipt, PACKS))
    return removed, updated


def _with_handlers(text: str, slots: list[Slot], request: Request) -> str:
    """The handlers that are already right stay untouched. All others of these packs leave."""
    missing = {Owner(pack, hook.name): (pack, hook) for pack, hook in request.hooks}
    seen: set[Owner] = set()
    leaving = set()
    for slot in slots:
        if slot.owner is None or slot.owner.pack not in request.packs:
            continue
        wanted = None if slot.owner in seen else missing.get(slot.owner)
        seen.add(slot.owner)
        if wanted and (slot.position.event, slot.group) == (
            wanted[1].event,
            hook_group(request.runtime, *wanted),
        ):
            del missing[slot.owner]
        else:
            leaving.add(slot.position)
    return swap_handlers(text, leaving, hooks_by_event(request.runtime, missing.values()))


def _with_trust(config: str, home: CodexHome, hooks: str, packs: Collection[str]) -> str:
    records: dict[Keys, str] = {
        (*STATE, key, "trusted_hash"): digest
        for _, digest, keys in trust_needed(home, hooks, packs)
        for key in keys
    }
    return toml_edits.set_values(config, records)


def _with_displaced(receipt: Receipt, home: CodexHome, texts: Texts, packs: Iterable[str]) -> Receipt:
    """A new receipt with the Node entries in `texts`. An upgrade that meets none keeps the earlier ones."""
    updated = Receipt(displaced=dict(receipt.displaced), displaced_server=receipt.displaced_server)
    state = table(toml_edits.parse(texts.config or ""), *STATE)
    sources, slots, present = record_sources(state, home), read_slots(texts.hooks), installed_packs(texts)
    for pack in packs:
        entries = [
            Displaced(
                slot.position.event, slot.group, {s: table(state, slot.position.key(s)) for s in sources}
            )
            for slot in slots
            if slot.owner == Owner(pack, None)
        ]
        if entries or pack not in present:
            updated.displaced[pack] = entries
        if pack == "context" and not is_our_server(entry := server_entry(texts.config)):
            updated.displaced_server = {k: entry[k] for k in OUR_KEYS if k in entry and is_node_server(entry)}
    return updated


def _note_originals(receipt: Receipt, home: CodexHome, added: Texts, packs: list[str], wanted: Texts) -> None:
    staying = installed_packs(added).difference(packs)
    # hooks.json comes first, because where its handlers end up decides config.toml's trust keys.
    hooks = _hooks_without(added, receipt, packs)
    receipt.originals[fingerprint(home.hooks_file, staying, hooks)] = wanted.hooks
    config = _config_without(home, added, receipt, packs, wanted.hooks)
    receipt.originals[fingerprint(home.config_file, staying, config)] = wanted.config


def _without_packs(home: CodexHome, texts: Texts, receipt: Receipt, packs: Collection[str]) -> Texts:
    present = installed_packs(texts)
    if present.isdisjoint(packs):
        return texts
    staying = present.difference(packs)
    hooks = receipt.original(home.hooks_file, staying, _hooks_without(texts, receipt, packs))
    config = receipt.original(home.config_file, staying, _config_without(home, texts, receipt, packs, hooks))
    return Texts(hooks, config)


def _returning(texts: Texts, receipt: Receipt, packs: Collection[str]) -> list[Displaced]:
    """The displaced handlers of `packs`, unless the Node version has been installed again since."""
    slots = read_slots(texts.hooks)
    owners, leaving = {slot.owner for slot in slots}, {slot.our_pack for slot in slots}.intersection(packs)
    return [
        entry
        for pack in PACKS
        if pack in leaving and Owner(pack, None) not in owners
        for entry in receipt.displaced.get(pack, ())
    ]


def _hooks_without(texts: Texts, receipt: Receipt, packs: Collection[str]) -> str | None:
    if texts.hooks is None:
        return None
    slots = read_slots(texts.hooks)
    leaving = {slot.position for slot in slots if slot.our_pack in packs}
    arriving: dict[str, list[Group]] = {}
    for entry in _returning(texts, receipt, packs):
        arriving.setdefault(entry.event, []).append(entry.group)
    return swap_handlers(texts.hooks, leaving, arriving)


def _config_without(
    home: CodexHome, texts: Texts, receipt: Receipt, packs: Collection[str], hooks: str | None
) -> str | None:
    after = read_slots(hooks)
    config = follow_handlers(texts.config or "", home, read_slots(texts.hooks), after)
    if "context" in packs:
        config = unregister_server(config, receipt.displaced_server)
    returned = [slot for slot in after if slot.owner and slot.owner.hook is None]
    records: dict[Keys, object] = {}
    for entry in _returning(texts, receipt, packs):
        slot = next((s for s in returned if (s.position.event, s.group) == (entry.event, entry.group)), None)
        if slot:
            returned.remove(slot)
            for source, record in entry.records.items():
                records |= {(*STATE, slot.position.key(source), key): value for key, value in record.items()}
    return toml_edits.set_values(config, records) or _if_it_exists(texts.config)


def _if_it_exists(text: str | None) -> str | None:
    return None if text is None else ""
