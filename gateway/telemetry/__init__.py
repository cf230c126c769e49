"""Spans and metrics. They hold ids, never content, and go nowhere unless `OTEL_*` says where."""
