"""The context-mode MCP server and command."""

# Asking importlib.metadata would add half as much again to the server's start-up.
VERSION = "0.1.0a1"
