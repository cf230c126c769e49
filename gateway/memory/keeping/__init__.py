"""Saving, changing, reviewing and forgetting records."""
