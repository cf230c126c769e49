"""Connecting coding agents to Handoff: what each one's settings need, writing it, and checking it."""
