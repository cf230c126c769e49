"""Wires the doors into one server."""
