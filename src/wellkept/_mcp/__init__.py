"""The MCP server, made from the operation registry."""
