"""Packets, their lifecycle and their briefs."""
