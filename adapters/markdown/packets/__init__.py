"""HANDOFF.md, written and read."""
