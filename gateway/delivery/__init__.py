"""Delivering handoffs to remote agents, and relaying their conversations."""
