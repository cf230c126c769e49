"""The agent directory, and the record of work delivered to remote agents."""
