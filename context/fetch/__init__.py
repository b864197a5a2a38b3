"""Fetch web pages into the project's index."""
