"""Handoffs linked to their agents, files, commands and decisions, and the questions that this answers."""
