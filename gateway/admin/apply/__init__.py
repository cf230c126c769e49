"""Configuration as code: making projects, members, agents and webhooks match a declaration."""
