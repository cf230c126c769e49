"""Taking work as a queue, and acting on many handoffs at once."""
