"""Makes a function or a program an agent: claim, hold the lease, deliver."""
