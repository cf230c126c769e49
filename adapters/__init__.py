"""The doors. Each translates one protocol to operations and holds no rules."""
