- id: hookrig-lint
  name: hookrig lint
  description: Find what Codex would drop, ignore or fail to start in a hook configuration.
  entry: hookrig lint
  language: python
  # One run sees every changed file, and so finds duplicates between them.
  require_serial: true
  files: (^|/)(\.codex/(hooks\.json|config\.toml)|\.codex-plugin/plugin\.json|hooks/hooks\.json)$
