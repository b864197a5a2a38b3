"""Every hook of every pack, declared once for the launcher, the generator and the tests."""


# Plain classes, because importing dataclasses would double a hook's start-up time.
class Hook:
    """`function` is `module:name` under this package, imported only when the hook runs."""

    def __init__(
        self, name: str, event: str, function: str, matcher: str | None = None, timeout: int = 10
    ) -> None:
        self.name = name
        self.event = event
        self.function = function
        self.matcher = matcher
        self.timeout = timeout


class Pack:
    """`marker` follows `--managed-by` in each command, and tells our handlers from other people's."""

    def __init__(self, marker: str, *hooks: Hook) -> None:
        self.marker = marker
        self.hooks = hooks


PACKS = {
    "sophia": Pack(
        "sophia-mcp-hooks",
        Hook("agents-md", "SessionStart", "sophia.instructions:load_instructions"),
        Hook("routes", "UserPromptSubmit", "sophia.hints:suggest_routes"),
        # Users choose their own server keys, so these match on the tool's name alone.
        Hook("sql", "PreToolUse", "sophia.sql:remind", matcher="^mcp__.+__sql_executor$"),
        Hook("coldfusion", "PreToolUse", "sophia.coldfusion:remind", matcher="^mcp__.+__cf_bridge$"),
    ),
    "context": Pack(
        "context-mode",
        Hook("restore", "SessionStart", "context.restore:session_start"),
        Hook("prompt", "UserPromptSubmit", "context.capture:user_prompt_submit"),
        Hook("before-tool", "PreToolUse", "context.capture:pre_tool_use"),
        Hook("after-tool", "PostToolUse", "context.capture:post_tool_use"),
        Hook("before-compact", "PreCompact", "context.capture:pre_compact"),
        Hook("stop", "Stop", "context.capture:stop"),
    ),
}


def find_hook(name: str) -> Hook:
    for pack in PACKS.values():
        for hook in pack.hooks:
            if hook.name == name:
                return hook
    raise LookupError(f"there is no hook called {name!r}; run `hookrig generate` for current commands")
