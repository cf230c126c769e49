"""A project at a glance, and word of its changes."""
