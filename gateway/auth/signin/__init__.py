"""The gateway as its own OAuth authorization server, and browsers' sessions."""
