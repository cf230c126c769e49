"""What coding agents did, and the drafts made from it."""
