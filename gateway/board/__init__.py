"""What the dashboard shows of a project's work."""
