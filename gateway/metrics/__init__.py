"""What the gateway counts and measures. No label holds a name, an id or anything else that a caller chooses."""
