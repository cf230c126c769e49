"""Serves the metrics to Prometheus."""
