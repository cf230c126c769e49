"""Rules that turn the observations of a session into a packet, with no model."""
