"""What Codex reads: hooks.json, config.toml, quoting and trust."""
