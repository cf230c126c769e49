"""The dashboard: server-rendered pages over the same operations as every other door."""
