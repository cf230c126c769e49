"""Evaluates memory through the public client, with no credentials."""
