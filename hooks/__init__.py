"""What Codex runs. This is the hot path: import only what the event needs."""
