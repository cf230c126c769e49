"""Runs operations: the dispatcher, validation, the change feed, jobs and leases. It knows no feature."""
