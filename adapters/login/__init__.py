"""The command line's side of signing in: getting a login, and sharing it between this machine's processes."""
