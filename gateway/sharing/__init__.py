"""Read-only links to one version of a handoff."""
