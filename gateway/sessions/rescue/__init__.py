"""From a session's observations to a packet, without a store or a model."""
