"""One trace for each chain of handoffs. `gateway/telemetry.py` is what the doors use of it."""
