"""Install and uninstall packs in a Codex home."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from . import home_files
from .codex_config import CodexHome, find_home
from .errors import Refusal
from .home_files import FileChange
from .hook_slots import read_slots
from .hookfile import MAX_BYTES, parse_hook_file
from .install_report import describe, install_warnings, trust_notes
from .lasting_paths import vanishing_reason
from .merge import Request, Texts, add_packs, remove_packs
from .ownership import Owner, find_owner
from .receipt import Receipt, read_receipt, receipt_path
from .server_entry import data_folder

# Uninstall can work around any other fault, and must not leave the user stuck with our hooks.
_UNREADABLE = {"over-limit", "not-utf8", "byte-order-mark", "invalid-json", "invalid-toml", "duplicate-key"}


@dataclass
class Outcome:
    files: list[FileChange]
    changes: list[str]
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    backup: Path | None = None


def install_packs(home: CodexHome, request: Request, *, dry_run: bool = False) -> Outcome:
    if reason := vanishing_reason(request.runtime):
        raise Refusal(reason)

    def edit(texts: Texts, receipt: Receipt) -> tuple[Texts, Receipt]:
        _check_installable(home, texts, request.packs)
        added, receipt = add_packs(home, texts, receipt, request)
        if any(len((text or "").encode()) > MAX_BYTES for text in added):
            raise Refusal(
                f"A file in {home.path} would grow past {MAX_BYTES >> 20} MiB, more than hookrig reads."
            )
        return added, receipt

    outcome, texts = _carry_out(home, edit, dry_run, strict=True)
    outcome.warnings += install_warnings(home, texts, request.packs)
    outcome.notes += trust_notes(home, texts, request.packs)
    return outcome


def uninstall_packs(home: CodexHome, packs: Collection[str], *, dry_run: bool = False) -> Outcome:
    outcome, texts = _carry_out(home, partial(remove_packs, home, packs=packs), dry_run, strict=False)
    outcome.warnings += [
        f"{place} still runs. Remove it by hand." for place in _in_config(home, texts, packs)
    ]
    for pack in packs:
        if any(slot.owner == Owner(pack, None) for slot in read_slots(texts.hooks)):
            outcome.notes.append(f"Hooks of the Node version of the {pack} pack are in {home.hooks_file}.")
    if "context" in packs and (data := data_folder(home)).exists():
        # Without this, the command would purge the data of the user's usual home.
        where = "" if home.path == find_home().path else f", set CODEX_HOME to {home.path} and run"
        outcome.notes.append(
            f"The data in {data} is kept. To delete it{where}: context-mode purge --all --yes"
        )
    return outcome


def _carry_out(
    home: CodexHome, edit: Callable[[Texts, Receipt], tuple[Texts, Receipt]], dry_run: bool, *, strict: bool
) -> tuple[Outcome, Texts]:
    def plan() -> tuple[Outcome, Texts, Receipt]:
        before = Texts(_read(home.hooks_file, strict), _read(home.config_file, strict))
        after, receipt = edit(before, read_receipt(home))
        files = map(FileChange, (home.hooks_file, home.config_file), before, after)
        outcome = Outcome([file for file in files if file.before != file.after], describe(before, after))
        home_files.check_writable(outcome.files)
        return outcome, after, receipt

    # A first look takes no lock, so that a refusal, a dry run or a repeat leaves no trace.
    outcome, after, _ = plan()
    if outcome.files and not dry_run:
        with home_files.locked(home):
            outcome, after, receipt = plan()
            outcome.backup = home_files.back_up(home, outcome.files)
            note = FileChange(receipt_path(home), home_files.read_text(receipt_path(home)), receipt.as_text())
            home_files.write_all([*outcome.files, note] if note.before != note.after else outcome.files)
    return outcome, after


def _read(path: Path, strict: bool) -> str | None:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    for problem in parse_hook_file(data, path).problems:
        if problem.rejects_file and (strict or problem.rule in _UNREADABLE):
            raise Refusal(
                f"{path}, line {problem.line}: {problem.message}. {problem.fix} Nothing was changed."
            )
    return data.decode()


def _check_installable(home: CodexHome, texts: Texts, packs: Collection[str]) -> None:
    for place in _in_config(home, texts, packs):
        raise Refusal(f"{place} would run twice. Remove it there, then install again.")
    # Codex also takes an array for an object, reading the fields by position.
    if texts.hooks and (root := parse_hook_file(texts.hooks.encode(), home.hooks_file).root):
        for node in (root, root.get("hooks")):
            if node and node.kind != "object":
                raise Refusal(
                    f'{home.hooks_file}, line {node.line}: write {{"hooks": {{...}}}}, not an array.'
                )


def _in_config(home: CodexHome, texts: Texts, packs: Collection[str]) -> Iterator[str]:
    """Hooks of `packs` that somebody wrote as [[hooks.EVENT]] tables."""
    for handler in parse_hook_file((texts.config or "").encode(), home.config_file).handlers:
        if (owner := find_owner(handler.command)) and owner.pack in packs:
            yield f"The {owner.pack} pack's {handler.event} hook in {home.config_file}, line {handler.line},"
