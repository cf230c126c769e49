"""Programs for working on Handoff. None is shipped."""
