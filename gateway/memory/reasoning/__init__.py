"""Drawing candidates from runs, by rules or with a language model."""
