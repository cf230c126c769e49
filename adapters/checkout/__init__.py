"""Comparing a handoff with the folder that the caller works in."""
