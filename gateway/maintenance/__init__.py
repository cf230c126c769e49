"""Work on the store itself, by whoever holds its key: backups, exports and key rotation."""
