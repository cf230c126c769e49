"""Handoff carries unfinished work from one agent to the next."""
