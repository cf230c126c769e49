"""What stays true after a task: governed records, their recall and their review."""
