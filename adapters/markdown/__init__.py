"""Handoffs and memory as Markdown files."""
