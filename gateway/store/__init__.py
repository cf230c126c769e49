"""One code path over SQLite and PostgreSQL."""
