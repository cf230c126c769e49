"""This machine's login to a gateway."""
