"""Putting the hooks and the MCP server into a coding agent's settings, and taking them out."""
