"""Redis itself: the connection, its ACL, the private server and its repair, durability, the lease and backups."""
