"""Read the text that Codex's apply_patch takes."""

PATCH_START, PATCH_END = "*** Begin Patch", "*** End Patch"
_ACTIONS = {"*** Add File": "add", "*** Update File": "update", "*** Delete File": "delete"}
_MOVE = "*** Move to: "
_PAST_TENSE = {"add": "added", "update": "updated", "delete": "deleted"}


class Section:
    """What a patch says about one file. `action` is add, update or delete."""

    def __init__(self, action: str, name: str) -> None:
        self.action = action
        self.name = name
        self.moved_to = ""
        self.lines: list[str] = []


def read_sections(text: str) -> tuple[list[str], list[Section]]:
    """The lines before the first section, and the sections. Nothing is checked."""
    preamble: list[str] = []
    sections: list[Section] = []
    for line in text.split("\n"):
        # Lines of content start with a space, + or -, so they never pass for a header.
        header, _, name = line.partition(": ")
        if header in _ACTIONS and name.strip():
            sections.append(Section(_ACTIONS[header], name.strip()))
        elif not sections:
            preamble.append(line)
        elif line.startswith(_MOVE) and name.strip() and _may_move(sections[-1]):
            sections[-1].moved_to = name.strip()
        else:
            sections[-1].lines.append(line)
    return preamble, sections


def _may_move(section: Section) -> bool:
    return section.action == "update" and not (section.lines or section.moved_to)


def holds_patch(command: str) -> bool:
    return "apply_patch" in command and f"\n{PATCH_START}" in command


def patch_changes(patch: str) -> dict[str, str]:
    """Path as written -> added, updated or deleted. A move is a deletion and an addition."""
    changes: dict[str, str] = {}
    for section in read_sections(patch)[1]:
        if section.moved_to:
            changes |= {section.name: "deleted", section.moved_to: "added"}
        else:
            changes[section.name] = _PAST_TENSE[section.action]
    return changes
