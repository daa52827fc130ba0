"""A worker's state for each site that it serves."""
