"""Vectors for hybrid recall: a local model, and the work that keeps the store up with it."""
