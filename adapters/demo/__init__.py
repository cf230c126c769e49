"""`handoff demo`: scripted agents at work on a scratch gateway."""
