"""What both packs know about the shape of a prompt."""

FENCES = ("```", "~~~")
# An editor's extension writes the active file, the selection and the open tabs, and then the user's words.
_TABS_HEADING = "## Open tabs:"
_REQUEST_HEADING = "## My request for Codex:"


def split_editor_context(prompt: str) -> tuple[str, str]:
    """What an editor says the user is looking at, and what the user typed. Other tabs are left out."""
    context, _, request = prompt.rpartition(_REQUEST_HEADING)
    return context.partition(_TABS_HEADING)[0], request
