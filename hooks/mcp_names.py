"""The names that Codex gives an MCP server's tools."""


def mcp_namespace(server: str) -> str:
    """The group in which the model finds the server's tools."""
    return "mcp__" + identifier(server).removeprefix("mcp__")


def mcp_tool_name(server: str, tool: str) -> str:
    """The `tool_name` that hooks get."""
    return f"{mcp_namespace(server).rstrip('_')}__{identifier(tool).lstrip('_')}"


def identifier(name: str) -> str:
    return "".join(char if char.isascii() and char.isalnum() else "_" for char in name)
