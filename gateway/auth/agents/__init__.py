"""The agents that a project knows."""
