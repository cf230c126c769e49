"""Calls from the gateway to other servers."""
