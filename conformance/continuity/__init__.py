"""Cuts real agent runs short, and measures what the next agent would have."""
