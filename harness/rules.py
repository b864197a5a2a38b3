"""Every rule of `lint` and `check`, with its usual severity. docs/rules.md explains them."""

from typing import Literal

Severity = Literal["error", "warning", "note"]

LINT_RULES: dict[str, Severity] = {
    # Codex rejects the file.
    "byte-order-mark": "error",
    "not-utf8": "error",
    "invalid-json": "error",
    "invalid-toml": "error",
    "unknown-top-level-key": "error",
    "wrong-type": "error",
    "missing-key": "error",
    "duplicate-key": "error",
    "unknown-handler-type": "error",
    "over-limit": "error",
    # Codex leaves out or changes a part.
    "unknown-event": "error",
    "claude-event": "warning",
    "needs-newer-codex": "warning",
    "misplaced-handler": "error",
    "unsupported-handler": "error",
    "empty-handler": "error",
    "ignored-key": "warning",
    "extra-key": "note",
    "timeout-changed": "warning",
    "timeout-in-milliseconds": "warning",
    # Matchers
    "invalid-matcher": "error",
    "ignored-matcher": "warning",
    "matcher-never-matches": "error",
    "unused-matcher-name": "note",
    "unknown-tool": "note",
    # Commands
    "shell-syntax": "error",
    "missing-script": "error",
    "missing-program": "note",
    "not-executable": "error",
    "broken-shebang": "error",
    "relative-path": "warning",
    "unquoted-path": "warning",
    "unexpanded-path": "error",
    "unset-variable": "error",
    "inherited-variable": "note",
    "windows-command": "error",
    "windows-exit-code": "warning",
    "no-windows-command": "note",
    "windows-only-command": "warning",
    # mcp_tool handlers
    "unknown-placeholder": "error",
    "unknown-mcp-server": "note",
    "mcp-hook-in-subagent": "warning",
    # The set as a whole
    "hooks-disabled": "error",
    "deprecated-flag": "note",
    "duplicate-handler": "warning",
    "mixed-formats": "note",
    "no-hooks": "note",
    "misplaced-file": "warning",
    "plugin-manifest": "error",
    "untrusted": "note",
}

CHECK_RULES: dict[str, Severity] = {
    # Replies
    "rejected-reply": "error",
    "misread-reply": "error",
    "wrong-exit-code": "error",
    "async-decision": "warning",
    "ignored-output": "note",
    "oversized-context": "warning",
    # Failures
    "hook-crashes": "error",
    "swallowed-error": "warning",
    "payload-misread": "warning",
    "encoding": "warning",
    "layout-dependent": "warning",
    # Time and processes
    "endless-stop": "error",
    "hook-times-out": "error",
    "hook-hangs": "warning",
    "over-budget": "error",
    "child-holds-output": "warning",
    "child-left-running": "warning",
    "database-locked": "warning",
    "not-checked": "note",
}

RULES = LINT_RULES | CHECK_RULES
