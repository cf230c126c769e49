"""What only the caller's own machine knows: its store or gateway, its checkout and its name."""
