"""Delivers handoffs to remote A2A agents."""
