"""The web process: the desk, the HTTP API and MCP, behind one guard."""
