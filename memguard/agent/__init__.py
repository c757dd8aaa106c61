"""For the agent itself: its client's hooks, search, and the MCP server."""
