"""The context-mode MCP server and command."""
