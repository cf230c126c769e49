"""Hooks in coding agents. What runs on every event imports little, and only from the standard library."""
