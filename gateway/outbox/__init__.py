"""Push notifications and webhooks, delivered from the event log."""
