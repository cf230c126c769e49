"""The Python client and workers."""
