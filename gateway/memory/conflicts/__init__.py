"""Contradictions between records, and the ways out of them."""
