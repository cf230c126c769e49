"""Signing in: the OAuth server for MCP clients and the CLI, and a browser's session."""
