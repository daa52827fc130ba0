"""Redis itself: the connection, the private server, durability, the lease and backups."""
