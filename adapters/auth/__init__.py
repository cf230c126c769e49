"""Signing in: as an OAuth server, as a client of the company's provider, and on the command line."""
