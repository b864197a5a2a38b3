"""Run other people's hooks on a copy, away from the user's files, secrets and network."""
