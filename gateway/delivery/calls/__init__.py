"""Asking an agent something in one call: send, wait, and get its answer alone."""
