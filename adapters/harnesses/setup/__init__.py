"""Adding Handoff to a coding agent's settings, and checking that it works."""
