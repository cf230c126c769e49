"""Agent Cards."""
