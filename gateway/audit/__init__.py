"""Reading, exporting and checking the event log."""
