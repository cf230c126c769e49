"""Drafts from the logs that coding harnesses keep, and from git. A log is only ever read."""
