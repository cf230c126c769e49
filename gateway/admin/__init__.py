"""Looking after the store and the people who use it."""
