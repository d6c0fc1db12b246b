"""The MCP server, made from the tools that the kinds of memory declare."""
