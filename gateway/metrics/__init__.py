"""Counts and times for dashboards."""
