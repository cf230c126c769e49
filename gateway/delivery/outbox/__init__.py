"""Push notifications and webhooks. The event log is the outbox."""
