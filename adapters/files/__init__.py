"""Handoffs as files: JSON, and the HANDOFF.md that people already write."""
