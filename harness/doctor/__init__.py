"""Will Codex run each hook of a real home and project, and if not, why."""
