"""Measures redaction on public files: the secrets that it misses, and the ordinary text that it masks."""
