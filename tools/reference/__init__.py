"""Makes docs/reference/generated/ from the code. `scripts/reference` runs it."""
