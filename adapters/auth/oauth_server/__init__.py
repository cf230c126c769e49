"""The gateway as an OAuth authorization server for itself."""
