"""The files that an apply_patch text names."""

PATCH_START, PATCH_END = "*** Begin Patch", "*** End Patch"
ACTIONS = {"*** Add File": "added", "*** Update File": "updated", "*** Delete File": "deleted"}


def holds_patch(command: str) -> bool:
    return "apply_patch" in command and f"\n{PATCH_START}" in command


def patch_changes(patch: str) -> dict[str, str]:
    """Path as written -> added, updated or deleted. A move is a deletion and an addition."""
    changes = {}
    last = ""
    # Lines of content start with a space, + or -, so they never pass for a header.
    for line in patch.split("\n"):
        header, _, path = line.partition(": ")
        if not (path := path.strip()):
            continue
        if header in ACTIONS:
            changes[last := path] = ACTIONS[header]
        elif header == "*** Move to" and last:
            changes |= {last: "deleted", path: "added"}
    return changes
