"""Finding the records that bear on a question, and packing them for a model."""
