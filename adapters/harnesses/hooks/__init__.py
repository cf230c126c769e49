"""What runs inside a coding agent's hooks."""
