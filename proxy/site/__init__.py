"""What a worker knows of each site that it serves, kept fresh by a thread so that no request waits."""
