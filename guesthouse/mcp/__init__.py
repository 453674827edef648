"""The MCP server, through which an owner's own assistant reads the desk. It needs `guesthouse[mcp]`."""
